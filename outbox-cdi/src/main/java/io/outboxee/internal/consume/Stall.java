package io.outboxee.internal.consume;

import java.time.Instant;

/** Something that holds up due work. The {@link Watchdog} reports it once it has lasted long enough. */
record Stall(Instant since, String reason) {}
