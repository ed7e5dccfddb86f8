package io.outboxee.it.listener.app;

import static org.assertj.core.api.Assertions.catchThrowable;

import io.outboxee.EventEnvelope;
import io.outboxee.PermanentFailure;
import io.outboxee.it.container.app.Sql;
import jakarta.ejb.ApplicationException;
import java.io.IOException;
import java.util.concurrent.locks.LockSupport;

/** What all the listeners do: insert a row for the attempt, and then end as the event's type says. */
public final class Work {

    private Work() {}

    @ApplicationException(rollback = false)
    public static class Declined extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    static void insertAndEnd(EventEnvelope event) throws IOException {
        Sql.main().work(event.eventId() + "-" + event.attempt());
        switch (event.eventType().substring(event.eventType().indexOf('.') + 1)) {
            case "checked" -> throw new IOException("The disk is full");
            case "declined" -> throw new Declined();
            case "error" -> throw new AssertionError("This cannot be");
            case "permanent" -> throw new IOException(new PermanentFailure("No such customer"));
            case "slow" -> returnOnceInterrupted(event.attempt() == 1);
            case "disconnected" -> {
                if (event.attempt() == 1) {
                    Sql.main().loseConnectionAtCommit();
                }
            }
            case "swallowed" -> catchThrowable(() -> Sql.main().run("SELECT 1 / 0"));
            default -> {}
        }
    }

    /** Swallows the interrupt of the time-out, as careless code does. */
    static void returnOnceInterrupted(boolean hangs) {
        while (hangs && !Thread.interrupted()) {
            LockSupport.park();
        }
    }
}
