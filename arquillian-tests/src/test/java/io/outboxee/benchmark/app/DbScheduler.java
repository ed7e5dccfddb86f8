package io.outboxee.benchmark.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.Task;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import io.outboxee.benchmark.app.Messages.Tuning;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import javax.sql.DataSource;

/** db-scheduler with lock-and-fetch, on managed threads, decoding the same JSON with the same JSON-B. */
final class DbScheduler {

    private static final Jsonb JSONB = JsonbBuilder.create();

    private DbScheduler() {}

    static AutoCloseable start(DataSource pool, ThreadFactory threads, Tuning tuning) {
        Tally tally = Tally.current();
        Task<OrderPlaced> task = Tasks.oneTime(OrderPlaced.TYPE, OrderPlaced.class)
                .execute((instance, context) -> tally.listen(instance.getData()));
        Scheduler scheduler = Scheduler.create(pool, task)
                .schedulerName(new SchedulerName.Fixed("benchmark"))
                .serializer(new Json())
                .threads(tuning.threads())
                .pollUsingLockAndFetch(tuning.lower(), tuning.upper())
                // A wake-up that it misses then costs it next to nothing.
                .pollingInterval(Duration.ofMillis(50))
                .executorService(Executors.newFixedThreadPool(tuning.threads(), threads))
                .dueExecutor(Executors.newSingleThreadExecutor(threads))
                .housekeeperExecutor(Executors.newScheduledThreadPool(3, threads))
                .build();
        scheduler.start();
        return scheduler::stop;
    }

    private static final class Json implements Serializer {

        @Override
        public byte[] serialize(Object data) {
            return JSONB.toJson(data).getBytes(UTF_8);
        }

        @Override
        public <T> T deserialize(Class<T> type, byte[] data) {
            return JSONB.fromJson(new String(data, UTF_8), type);
        }
    }
}
