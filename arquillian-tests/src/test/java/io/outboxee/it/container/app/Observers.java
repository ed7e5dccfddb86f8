package io.outboxee.it.container.app;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.inject.Inject;

/** Runs a test's code inside the application's own observers, where CDI swallows exceptions. */
@ApplicationScoped
public class Observers {

    @Inject
    Journal journal;

    public record BeforeCompletion(Runnable work) {}

    public record AfterSuccess(Runnable work) {}

    public record AfterFailure(Runnable work) {}

    public record AfterCompletion(Runnable work) {}

    void plain(@Observes Step step) {
        if (step.eventId().endsWith("observed")) {
            journal.note(step.eventId(), "observer");
        }
    }

    void before(@Observes(during = TransactionPhase.BEFORE_COMPLETION) BeforeCompletion event) {
        event.work().run();
    }

    void success(@Observes(during = TransactionPhase.AFTER_SUCCESS) AfterSuccess event) {
        event.work().run();
    }

    void completion(@Observes(during = TransactionPhase.AFTER_COMPLETION) AfterCompletion event) {
        event.work().run();
    }

    void failure(@Observes(during = TransactionPhase.AFTER_FAILURE) AfterFailure event) {
        event.work().run();
    }
}
