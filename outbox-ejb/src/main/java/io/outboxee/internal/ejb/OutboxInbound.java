package io.outboxee.internal.ejb;

import io.outboxee.internal.broker.Broker;
import io.outboxee.internal.broker.BrokerSettings;
import io.outboxee.internal.broker.MessageBodies;
import io.outboxee.internal.config.InboundConfig;
import io.outboxee.internal.config.Settings;
import io.outboxee.internal.inbound.InboundMonitor;
import io.outboxee.internal.inbound.InboundReceiver;
import io.outboxee.internal.inbound.InboundTarget;
import io.outboxee.internal.inbound.MessageReader;
import io.outboxee.internal.platform.Administration;
import io.outboxee.internal.platform.Outbox;
import io.outboxee.internal.platform.OutboxTable;
import io.outboxee.internal.platform.listener.ListenerCatalog;
import io.outboxee.internal.row.ReceivedRow;
import io.outboxee.internal.store.InboundStore;
import io.outboxee.internal.telemetry.Telemetry;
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
import java.lang.System.Logger.Level;
import java.time.Clock;
import java.time.Duration;
import java.util.List;

/** Receives from each inbound source, on one of the outbox's threads. They stop before the engines do. */
@Singleton
@Startup
@DependsOn("OutboxConsumer")
@TransactionManagement(TransactionManagementType.BEAN)
public class OutboxInbound {

    private static final System.Logger LOG = System.getLogger(OutboxInbound.class.getName());

    /** For one call of a client. It holds no lease, so it has the time limits that the relay has under a long one. */
    private static final Duration BROKER_LIMIT = Duration.ofSeconds(40);

    private static final Duration GRACE = Duration.ofSeconds(2);
    private static final Duration GRACE_AFTER_INTERRUPT = Duration.ofSeconds(12);

    @Resource
    ManagedThreadFactory threadFactory;

    @Inject
    Settings settings;

    @Inject
    Outbox outbox;

    @Inject
    ListenerCatalog listeners;

    @Inject
    Administration administration;

    @Inject
    Telemetry telemetry;

    @Inject
    EarlyStop stop;

    @PostConstruct
    void start() {
        try {
            List<InboundReceiver> receivers = InboundConfig.read(settings, outbox.config()).stream()
                    .map(this::receiverFor)
                    .toList();
            if (!receivers.isEmpty()) {
                run(receivers);
            }
        } catch (RuntimeException | Error failure) {
            stop.now();
            throw failure;
        }
    }

    @PreDestroy
    void stop() {
        stop.now();
    }

    private InboundReceiver receiverFor(InboundConfig config) {
        Broker broker = config.provider().choice(Broker.class);
        Clock clock = Clock.systemUTC();
        var client = new BrokerSettings(
                settings, new MessageBodies(outbox.config().relay().format(), clock), BROKER_LIMIT, threadFactory);
        OutboxTable table = outbox.table(config.connection());
        InboundMonitor monitor = new InboundMonitor(config, broker.toString(), clock);
        administration.addSource(monitor::status);
        InboundStore store = table.store().inbound();
        InboundTarget target = new InboundTarget(
                config.subscriber(),
                new MessageReader(config, listeners.exactTypes()),
                (subscriber, rows) -> {
                    table.checkWritable();
                    List<ReceivedRow> stored = store.storeOnce(subscriber, rows);
                    table.engine().received(stored);
                    table.otherNodes().run();
                    return stored;
                },
                monitor);
        return new InboundReceiver(
                broker.source(config, client, outbox.transactions().user()),
                target,
                BROKER_LIMIT,
                outbox.config().engine().stallAfter());
    }

    private void run(List<InboundReceiver> receivers) {
        stop.first(telemetry.watchInbound(administration::inbound));
        Ticker supervisor =
                new Ticker(() -> receivers.forEach(InboundReceiver::supervise), Ticker.SUPERVISION, outbox.executor());
        stop.first(supervisor::stop);
        supervisor.start();
        stop.first(() -> end(receivers));
        receivers.forEach(outbox.executor()::execute);
    }

    private static void end(List<InboundReceiver> receivers) {
        receivers.forEach(InboundReceiver::stop);
        if (!haveEnded(receivers, GRACE)) {
            receivers.forEach(InboundReceiver::interrupt);
            if (!haveEnded(receivers, GRACE_AFTER_INTERRUPT)) {
                LOG.log(Level.WARNING, "The outbox stops while a broker's client has yet to disconnect");
            }
        }
    }

    private static boolean haveEnded(List<InboundReceiver> receivers, Duration wait) {
        long deadline = System.nanoTime() + wait.toNanos();
        return receivers.stream().allMatch(each -> each.awaitEnd(Duration.ofNanos(deadline - System.nanoTime())));
    }
}
