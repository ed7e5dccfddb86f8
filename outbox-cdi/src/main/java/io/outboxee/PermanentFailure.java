package io.outboxee;

import jakarta.ejb.ApplicationException;

/**
 * Thrown by a subscriber for an event that no retry can mend: its row becomes {@code FAILED} at once. The subscriber's
 * transaction rolls back, and the event's other subscribers are still called. It also counts as the cause of another
 * exception.
 */
@ApplicationException(rollback = true)
public class PermanentFailure extends RuntimeException {

    private static final long serialVersionUID = 1L;

    /** The message is kept in the row. */
    public PermanentFailure(String message) {
        super(message);
    }

    /** The message and the cause are kept in the row. */
    public PermanentFailure(String message, Throwable cause) {
        super(message, cause);
    }
}
