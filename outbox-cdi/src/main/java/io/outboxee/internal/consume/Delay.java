package io.outboxee.internal.consume;

import java.time.Duration;
import java.time.Instant;

/** A period to wait. It also counts as over if the clock was set back to before its start. */
record Delay(Instant start, Instant end) {

    static final Delay NONE = new Delay(Instant.MIN, Instant.MIN);

    static Delay of(Instant now, Duration length) {
        return new Delay(now, now.plus(length));
    }

    boolean isOver(Instant now) {
        return !now.isBefore(end) || now.isBefore(start);
    }
}
