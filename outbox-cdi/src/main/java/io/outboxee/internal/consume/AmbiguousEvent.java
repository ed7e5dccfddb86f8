package io.outboxee.internal.consume;

import io.outboxee.PermanentFailure;

/**
 * An event has the identity of an earlier one and another payload, so nobody can tell whether it is a repeat. Its row
 * fails at once and notes why, so that a replay delivers it.
 */
public final class AmbiguousEvent extends PermanentFailure {
    private static final long serialVersionUID = 1L;

    public AmbiguousEvent(String reason) {
        super(reason);
    }
}
