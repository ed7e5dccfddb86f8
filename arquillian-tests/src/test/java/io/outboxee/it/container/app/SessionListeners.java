package io.outboxee.it.container.app;

import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import io.outboxee.PermanentFailure;
import jakarta.annotation.Resource;
import jakarta.ejb.SessionContext;
import jakarta.ejb.Stateless;

@Stateless
public class SessionListeners {

    @Resource
    SessionContext session;

    @EventListener("fails-once.ejb-throws")
    public void throwsOnce(EventEnvelope event) {
        Reactions.workThenFailOnce(event, Reactions::refuse);
    }

    @EventListener("fails-once.ejb-marks")
    public void marksOnce(EventEnvelope event) {
        Reactions.workThenFailOnce(event, session::setRollbackOnly);
    }

    @EventListener(value = "fails-once.idempotent-marks", id = "idempotent-marks", idempotent = true)
    public void idempotentMarksOnce(EventEnvelope event) {
        Reactions.workThenFailOnce(event, session::setRollbackOnly);
    }

    @EventListener("permanent")
    public void permanent(EventEnvelope event) {
        Sql.main().work(event.eventId());
        throw new PermanentFailure("no such customer, attempt " + event.attempt());
    }
}
