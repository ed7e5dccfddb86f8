package io.outboxee.internal.console;

import static jakarta.servlet.http.HttpServletResponse.SC_CONFLICT;
import static jakarta.servlet.http.HttpServletResponse.SC_SERVICE_UNAVAILABLE;

import io.outboxee.IncompleteErasure;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.subscription.StillUnderWay;
import java.sql.SQLException;

/** A request that is not carried out, or not to its end. Its message is for the caller. */
final class Refusal extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private static final int UNPROCESSABLE_CONTENT = 422;

    final int status;
    private final transient JsonOut details;

    Refusal(int status, String message) {
        this(status, message, JsonOut.object());
    }

    private Refusal(int status, String message, JsonOut details) {
        super(message);
        this.status = status;
        this.details = details;
    }

    static Refusal of(SQLException failure, JsonOut details) {
        return new Refusal(SC_SERVICE_UNAVAILABLE, "The database failed: " + LogText.describe(failure), details);
    }

    /** A 409 always means that nothing has begun. */
    static Refusal of(IllegalStateException failure) {
        if (failure instanceof IncompleteErasure incomplete) {
            return new Refusal(
                    UNPROCESSABLE_CONTENT,
                    String.valueOf(failure.getMessage()),
                    JsonOut.object().with("changed", incomplete.changedEvents()));
        }
        if (failure instanceof StillUnderWay) {
            return new Refusal(
                    SC_SERVICE_UNAVAILABLE,
                    LogText.describe(failure),
                    JsonOut.object().with("underWay", true));
        }
        return failure.getCause() instanceof SQLException cause
                ? of(cause, JsonOut.object())
                : new Refusal(SC_CONFLICT, String.valueOf(failure.getMessage()));
    }

    JsonOut answer() {
        return details.with("error", getMessage());
    }
}
