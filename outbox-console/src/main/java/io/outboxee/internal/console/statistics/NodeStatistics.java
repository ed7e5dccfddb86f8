package io.outboxee.internal.console.statistics;

import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.consume.EngineObserver;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.internal.platform.Administration;
import io.outboxee.internal.platform.Outbox;
import io.outboxee.internal.platform.OutboxTable;
import io.outboxee.internal.platform.Statistics;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.sql.SQLException;
import java.time.Clock;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** This node's statistics, for each of its tables. */
@ApplicationScoped
public class NodeStatistics implements Statistics {

    @Inject
    Outbox outbox;

    @Inject
    Administration administration;

    private final Map<String, Activity> activities = new ConcurrentHashMap<>();
    private final Map<String, NodeMonitor> monitors = new ConcurrentHashMap<>();

    void offer(@Observes Statistics.Request request) {
        request.offer(this);
    }

    @Override
    public Subscriber around(String connection, Subscriber subscriber) {
        return activityOn(connection).measuring(subscriber);
    }

    @Override
    public EngineObserver around(String connection, EngineObserver observer) {
        return activityOn(connection).andThen(observer);
    }

    @Override
    public void tick() {
        outbox.tables().forEach(table -> monitorOf(table).tick());
    }

    /** What the nodes do with the table on a connection. Returns within two seconds. */
    public Cluster cluster(String connection) {
        return monitorOf(outbox.table(connection)).cluster();
    }

    /** The rows that have come on a connection since the one with this id. */
    public Arrivals arrivalsAfter(String connection, long id) throws SQLException {
        return Arrivals.after(outbox.table(connection).store().database(), id);
    }

    private Activity activityOn(String connection) {
        return activities.computeIfAbsent(connection, unused -> new Activity(Clock.systemUTC()));
    }

    private NodeMonitor monitorOf(OutboxTable table) {
        OutboxConfig config = outbox.config();
        return monitors.computeIfAbsent(
                table.store().name(),
                connection -> new NodeMonitor(
                        table.store(),
                        table.engine(),
                        administration::unheard,
                        activityOn(connection),
                        outbox.subscribers().stream()
                                .map(Subscriber::subscription)
                                .distinct()
                                .filter(name -> config.subscriptions().of(name).enabled())
                                .toList(),
                        config.consoleRole() == null ? null : () -> administration.status(connection),
                        outbox.executor(),
                        Clock.systemUTC()));
    }
}
