package io.outboxee.internal.write;

import io.outboxee.DomainEvent;
import java.util.concurrent.atomic.AtomicLong;

/** One call of {@code recordEvent}. An entity and the copies that {@code merge} makes share it, so it is taken once. */
public final class RecordedEvent {

    private static final AtomicLong POSITIONS = new AtomicLong();

    private final DomainEvent event;
    private final long position = nextPosition();

    // A transaction that times out is rolled back on another thread.
    private volatile State state = State.PENDING;

    RecordedEvent(DomainEvent event) {
        this.event = event;
    }

    /** Recorded and fired events are numbered together, so that their rows can keep the order in which they arose. */
    static long nextPosition() {
        return POSITIONS.incrementAndGet();
    }

    DomainEvent event() {
        return event;
    }

    long position() {
        return position;
    }

    boolean isPending() {
        return state == State.PENDING;
    }

    boolean isGone() {
        return state == State.GONE;
    }

    /** For a transaction, which then ends it with {@link #forget} or {@link #giveBack}. */
    void take() {
        state = State.TAKEN;
    }

    void giveBack() {
        state = State.PENDING;
    }

    void forget() {
        state = State.GONE;
    }

    private enum State {
        PENDING,
        TAKEN,
        GONE
    }
}
