package io.outboxee.internal.consume;

import java.time.Duration;

/** An exponential backoff: each delay is twice the one before, up to a maximum. */
record Backoff(Duration first, Duration longest) {

    /** The wait with this number, counted from 1. */
    Duration delay(int number) {
        double millis = first.toMillis() * Math.pow(2, Math.min(number - 1, 62));
        return Duration.ofMillis((long) Math.min(millis, (double) longest.toMillis()));
    }
}
