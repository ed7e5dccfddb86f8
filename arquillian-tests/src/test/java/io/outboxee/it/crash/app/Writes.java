package io.outboxee.it.crash.app;

import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.inject.Inject;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.time.Instant;

/** The business transaction: a few journal rows, and an event for each. */
@ApplicationScoped
public class Writes {

    public static final int STEPS_PER_TRANSACTION = 5;

    public enum Ending {
        COMMIT,
        ROLL_BACK,
        /** Rolls back during the commit, when the outbox rows have been inserted. */
        FAIL_LATE
    }

    @Inject
    Journal journal;

    @Inject
    Event<Step> steps;

    @Inject
    Event<Ending> endings;

    @Inject
    UserTransaction transaction;

    @Resource
    TransactionSynchronizationRegistry registry;

    public boolean write(String key, int first, Ending ending) {
        try {
            transaction.begin();
            for (int number = first; number < first + STEPS_PER_TRANSACTION; number++) {
                Step step = new Step(key, number, Instant.now());
                journal.note(Journal.WRITTEN, step);
                steps.fire(step);
            }
            if (ending == Ending.ROLL_BACK) {
                return false;
            }
            endings.fire(ending);
            transaction.commit();
            return true;
        } catch (Exception failed) {
            return false;
        } finally {
            rollBackIfOpen();
        }
    }

    void beforeCommit(@Observes(during = TransactionPhase.BEFORE_COMPLETION) Ending ending) {
        if (ending == Ending.FAIL_LATE) {
            registry.setRollbackOnly();
        }
    }

    private void rollBackIfOpen() {
        try {
            if (transaction.getStatus() != Status.STATUS_NO_TRANSACTION) {
                transaction.rollback();
            }
        } catch (SystemException e) {
            throw new IllegalStateException(e);
        }
    }
}
