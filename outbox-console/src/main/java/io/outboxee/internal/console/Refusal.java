package io.outboxee.internal.console;

/** A request that is not carried out. Its message is for the caller. */
final class Refusal extends RuntimeException {

    private static final long serialVersionUID = 1L;

    final int status;

    Refusal(int status, String message) {
        super(message);
        this.status = status;
    }
}
