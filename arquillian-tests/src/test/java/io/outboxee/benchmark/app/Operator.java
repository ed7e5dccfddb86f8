package io.outboxee.benchmark.app;

import io.outboxee.OutboxAdmin;
import io.outboxee.OutboxFilter;
import io.outboxee.benchmark.app.Messages.Answer;
import io.outboxee.benchmark.app.Messages.Chore;
import io.outboxee.benchmark.app.Messages.ChoreDone;
import io.outboxee.benchmark.app.Messages.Question;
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

    private static final int PAGE = 50;

    @Inject
    Instance<OutboxAdmin> admins;

    @Inject
    Writers writers;

    public Answer ask(Question question) {
        OutboxAdmin admin = admins.get();
        OutboxFilter all = OutboxFilter.all();
        long start = System.nanoTime();
        long rows = switch (question.kind()) {
            case FIRST_PAGE -> admin.find(all, PAGE).size();
            case FAILED_PAGE -> admin.find(OutboxFilter.failed(), PAGE).size();
            case EVENT_ID -> admin.find(all.withEventId(question.value()), PAGE).size();
            case KEY -> admin.find(all.withPartitionKey(question.value()), PAGE).size();
            case COUNTS -> admin.counts().published();
        };
        return new Answer(rows, (System.nanoTime() - start) / 1e6);
    }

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
