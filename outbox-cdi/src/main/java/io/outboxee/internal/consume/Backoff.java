package io.outboxee.internal.consume;

import java.time.Duration;

/** Waits that double from a first to a longest. */
record Backoff(Duration first, Duration longest) {

    /** The wait with this number, counted from 1. */
    Duration delay(int number) {
        double millis = first.toMillis() * Math.pow(2, Math.min(number - 1, 62));
        return Duration.ofMillis((long) Math.min(millis, (double) longest.toMillis()));
    }
}
