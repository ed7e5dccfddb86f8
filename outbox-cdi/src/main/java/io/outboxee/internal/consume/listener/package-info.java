/** What every kind of listener has in common: its context, its repeats, and what a throw means. */
@NullMarked
package io.outboxee.internal.consume.listener;

import org.jspecify.annotations.NullMarked;
