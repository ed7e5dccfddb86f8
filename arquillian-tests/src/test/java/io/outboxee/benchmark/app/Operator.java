package io.outboxee.benchmark.app;

import io.outboxee.OutboxAdmin;
import io.outboxee.OutboxFilter;
import io.outboxee.benchmark.app.Messages.Chore;
import io.outboxee.benchmark.app.Messages.ChoreDone;
import io.outboxee.benchmark.app.Messages.Written;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;

/** Does what someone on call would. */
@ApplicationScoped
public class Operator {

    @Inject
    Instance<OutboxAdmin> admins;

    @Inject
    Writers writers;

    public ChoreDone perform(Chore chore) throws Exception {
        OutboxAdmin admin = admins.get();
        AtomicBoolean working = new AtomicBoolean(true);
        Callable<Written> beside = writers.start(chore.load(), working::get);
        long rows;
        try {
            rows = chore.replayBelow() > 0
                    ? admin.replay(OutboxFilter.failed().withIdBelow(chore.replayBelow()))
                    : admin.purgePublished(Duration.ofDays(chore.purgeDays()));
        } finally {
            working.set(false);
        }
        return new ChoreDone(rows, beside.call());
    }
}
