package io.outboxee.internal.row;

/** The values of the {@code status} column. */
public enum Status {
    PENDING,
    PUBLISHED,
    FAILED;

    /** The worse of two statuses, which is what operators see for an event with several copies. */
    public Status orWorse(Status other) {
        return this == FAILED || other == PUBLISHED ? this : other;
    }
}
