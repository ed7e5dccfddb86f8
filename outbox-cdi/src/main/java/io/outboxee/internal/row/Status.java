package io.outboxee.internal.row;

/** The values of the {@code status} column. */
public enum Status {
    PENDING,
    PUBLISHED,
    FAILED;

    /** Of an event's deliveries, the state that operators see. */
    public Status orWorse(Status other) {
        return this == FAILED || other == PUBLISHED ? this : other;
    }
}
