/** What {@code mvn -Pdemo} runs. */
@NullMarked
package io.outboxee.demo;

import org.jspecify.annotations.NullMarked;
