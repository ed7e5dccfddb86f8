/** Spans and metrics. Only the classes named Otel* need OpenTelemetry, which a server may lack. */
@NullMarked
package io.outboxee.internal.telemetry;

import org.jspecify.annotations.NullMarked;
