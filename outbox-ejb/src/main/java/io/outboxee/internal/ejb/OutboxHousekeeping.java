package io.outboxee.internal.ejb;

import io.outboxee.internal.admin.Administration;
import io.outboxee.internal.admin.Retention;
import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.platform.Outbox;
import io.outboxee.internal.platform.OutboxTable;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Resource;
import jakarta.ejb.DependsOn;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.ejb.TransactionManagement;
import jakarta.ejb.TransactionManagementType;
import jakarta.enterprise.concurrent.ManagedScheduledExecutorService;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs retention where it is configured. The scheduler only ticks: the work is done on the outbox's threads. */
@Singleton
@Startup
@DependsOn("OutboxConsumer")
@TransactionManagement(TransactionManagementType.BEAN)
public class OutboxHousekeeping {

    private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(1);
    private static final Duration LONGEST_INTERVAL = Duration.ofMinutes(1);

    @Resource
    ManagedScheduledExecutorService scheduler;

    @Inject
    Outbox outbox;

    @Inject
    Administration administration;

    @Inject
    EarlyStop stop;

    @PostConstruct
    void start() {
        OutboxConfig config = outbox.config();
        Stream.of(config.keepPublished(), config.keepInbox())
                .filter(Objects::nonNull)
                .min(Duration::compareTo)
                .map(OutboxHousekeeping::intervalFor)
                .ifPresent(interval -> outbox.tables().forEach(table -> schedule(table, config, interval)));
    }

    @PreDestroy
    void stop() {
        stop.now();
    }

    private void schedule(OutboxTable table, OutboxConfig config, Duration interval) {
        Retention retention = new Retention(
                administration.store(table.store().name()),
                config.keepPublished(),
                config.keepInbox(),
                outbox.executor());
        Future<?> ticks = scheduler.scheduleWithFixedDelay(
                retention::tick, SHORTEST_INTERVAL.toMillis(), interval.toMillis(), TimeUnit.MILLISECONDS);
        stop.first(() -> ticks.cancel(false));
    }

    private static Duration intervalFor(Duration age) {
        if (age.compareTo(LONGEST_INTERVAL) > 0) {
            return LONGEST_INTERVAL;
        }
        return age.compareTo(SHORTEST_INTERVAL) < 0 ? SHORTEST_INTERVAL : age;
    }
}
