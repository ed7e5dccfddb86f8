package io.outboxee.internal.ejb;

import io.outboxee.internal.admin.Retention;
import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.platform.Administration;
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
import jakarta.enterprise.concurrent.ManagedThreadFactory;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;

/** Runs retention where it is configured. Its thread only ticks: the work is done on the outbox's other threads. */
@Singleton
@Startup
@DependsOn("OutboxConsumer")
@TransactionManagement(TransactionManagementType.BEAN)
public class OutboxHousekeeping {

    private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(1);
    private static final Duration LONGEST_INTERVAL = Duration.ofMinutes(1);

    @Resource
    ManagedThreadFactory threadFactory;

    @Inject
    Outbox outbox;

    @Inject
    Administration administration;

    @Inject
    EarlyStop stop;

    @PostConstruct
    void start() {
        OutboxConfig config = outbox.config();
        Repeater repeater = new Repeater("outbox-retention", threadFactory, stop);
        Stream.of(config.keepPublished(), config.keepInbox())
                .filter(Objects::nonNull)
                .min(Duration::compareTo)
                .map(OutboxHousekeeping::intervalFor)
                .ifPresent(interval -> outbox.tables()
                        .forEach(
                                table -> repeater.repeat(retention(table, config)::tick, SHORTEST_INTERVAL, interval)));
    }

    @PreDestroy
    void stop() {
        stop.now();
    }

    private Retention retention(OutboxTable table, OutboxConfig config) {
        return new Retention(
                administration.store(table.store().name()),
                config.keepPublished(),
                config.keepInbox(),
                outbox.executor());
    }

    private static Duration intervalFor(Duration age) {
        if (age.compareTo(LONGEST_INTERVAL) > 0) {
            return LONGEST_INTERVAL;
        }
        return age.compareTo(SHORTEST_INTERVAL) < 0 ? SHORTEST_INTERVAL : age;
    }
}
