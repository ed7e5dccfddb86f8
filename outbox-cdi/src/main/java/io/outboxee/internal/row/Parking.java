package io.outboxee.internal.row;

import java.time.Instant;

/** Values of {@code claimed_until} that keep a row out of every claim, LaraFly's too, until it is released. */
public final class Parking {
    /** An earlier row of its key is unfinished. */
    public static final Instant BEHIND_KEY = Instant.parse("9999-01-01T00:00:00Z");

    /** Anything before this is a real time. Tables of the first two formats have it on rows that waited for a broker. */
    public static final Instant EARLIEST = Instant.parse("9998-01-01T00:00:00Z");

    private Parking() {}
}
