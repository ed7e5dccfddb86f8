package io.outboxee.internal.consume.listener;

/** Our own SQL, pool or transaction failed around a delivery. That says nothing of the event, so spends no attempt. */
public final class OutboxFault extends Exception {

    private static final long serialVersionUID = 1L;

    public OutboxFault(String message, Throwable cause) {
        super(message, cause);
    }
}
