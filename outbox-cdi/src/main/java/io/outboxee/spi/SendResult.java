package io.outboxee.spi;

import java.util.Objects;

/** What became of one event given to a {@link Downstream}. */
public final class SendResult {

    private static final SendResult ACCEPTED = new SendResult(Status.ACCEPTED, "");

    private final Status status;
    private final String reason;

    private SendResult(Status status, String reason) {

        this.status = status;
        this.reason = Objects.requireNonNull(reason, "reason");
    }

    /** The broker has confirmed the event. It will not be sent again unless the node dies before noting that. */
    public static SendResult accepted() {
        return ACCEPTED;
    }

    /** The broker answered and refused this event. That spends an attempt, and the reason is kept in the row. */
    public static SendResult rejected(String reason) {
        return new SendResult(Status.REJECTED, reason);
    }

    /** The broker gave no answer. The event waits for it at no cost in attempts, and health shows the reason. */
    public static SendResult unavailable(String reason) {
        return new SendResult(Status.UNAVAILABLE, reason);
    }

    /**
     * The broker is up, but cannot take this event for now: a queue is full, or a partition has no leader. The event
     * waits at no cost in attempts, and all others are still sent. So give this answer quickly.
     */
    public static SendResult deferred(String reason) {
        return new SendResult(Status.DEFERRED, reason);
    }

    /** Which of the four it is. */
    public Status status() {
        return status;
    }

    /** Why the event was not accepted; empty if it was. */
    public String reason() {
        return reason;
    }

    @Override
    public String toString() {
        return reason.isEmpty() ? status.name() : status + ": " + reason;
    }

    /** The answers that a downstream can give. */
    public enum Status {
        /** See {@link SendResult#accepted()}. */
        ACCEPTED,
        /** See {@link SendResult#rejected}. */
        REJECTED,
        /** See {@link SendResult#deferred}. */
        DEFERRED,
        /** See {@link SendResult#unavailable}. */
        UNAVAILABLE
    }
}
