package io.outboxee.internal.ejb;

import io.outboxee.internal.config.JndiNames;
import io.outboxee.internal.config.Key;
import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.config.Provider;
import io.outboxee.internal.config.Settings;
import io.outboxee.internal.config.SubscriptionConfig;
import io.outboxee.internal.consume.EngineObserver;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.internal.payload.PayloadCodec;
import io.outboxee.internal.platform.Administration;
import io.outboxee.internal.platform.Outbox;
import io.outboxee.internal.platform.OutboxTable;
import io.outboxee.internal.platform.Statistics;
import io.outboxee.internal.platform.UnheardTypes;
import io.outboxee.internal.platform.liberty.Liberty;
import io.outboxee.internal.platform.listener.Listeners;
import io.outboxee.internal.platform.payara.Enlistment;
import io.outboxee.internal.platform.wildfly.OutcomeCheckingRegistry;
import io.outboxee.internal.store.jdbc.JdbcStore;
import io.outboxee.internal.subscription.ReadModel;
import io.outboxee.internal.telemetry.Telemetry;
import io.outboxee.internal.write.TransactionLender;
import io.outboxee.internal.write.Transactions;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Resource;
import jakarta.ejb.ConcurrencyManagement;
import jakarta.ejb.ConcurrencyManagementType;
import jakarta.ejb.DependsOn;
import jakarta.ejb.EJB;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.ejb.TransactionManagement;
import jakarta.ejb.TransactionManagementType;
import jakarta.enterprise.concurrent.ContextService;
import jakarta.enterprise.concurrent.ManagedThreadFactory;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Assembles the outbox at deployment, keeps it ticking, and stops it. */
@Singleton
@Startup
@DependsOn({"OutboxTransactions", "OutboxRelay"})
@TransactionManagement(TransactionManagementType.BEAN)
@ConcurrencyManagement(ConcurrencyManagementType.BEAN)
public class OutboxConsumer implements Outbox.Starter {

    private static final System.Logger LOG = System.getLogger(OutboxConsumer.class.getName());
    private static final Duration GRACE = Duration.ofSeconds(10);
    private static final Duration GRACE_AFTER_INTERRUPT = Duration.ofSeconds(2);

    @Resource
    ManagedThreadFactory threadFactory;

    @Resource
    TransactionSynchronizationRegistry registry;

    @Resource
    ContextService context;

    @Resource(lookup = "java:app/AppName")
    String applicationName;

    @Resource
    UserTransaction ownTransaction;

    // On Liberty, the one above works only inside this bean's methods. On Payara, this one is looked up at every call.
    @Inject
    UserTransaction sharedTransaction;

    // Through CDI, Payara would look the bean up again for each event that is written.
    @EJB
    TransactionLender lender;

    @Inject
    Settings settings;

    @Inject
    OutboxConfig config;

    @Inject
    Outbox outbox;

    @Inject
    Listeners listeners;

    @Inject
    UnheardTypes unheard;

    @Inject
    RelaySource relays;

    @Inject
    Telemetry telemetry;

    @Inject
    Administration administration;

    @Inject
    PayloadCodec codec;

    @Inject
    EarlyStop stop;

    @Inject
    Event<Statistics.Request> statisticsRequests;

    @PostConstruct
    void start() {
        settings.unknownKeyWarnings().forEach(warning -> LOG.log(Level.WARNING, warning));
        try {
            assembleAndRun();
        } catch (RuntimeException | Error failure) {
            stop.now();
            throw failure;
        }
    }

    @Override
    public void awaitStart() {
        // The container holds every call until start() has returned.
    }

    @PreDestroy
    void stop() {
        stop.now();
    }

    private void assembleAndRun() {
        UserTransaction user = Liberty.made(context) ? sharedTransaction : ownTransaction;
        Transactions transactions =
                new Transactions(OutcomeCheckingRegistry.around(registry), user, Liberty.lender(lender, context));
        List<Subscriber> own = listeners.subscribers(transactions);
        List<Subscriber> subscribers =
                Stream.concat(own.stream(), relays.relay().stream()).toList();
        SubscriptionConfig.check(
                        settings,
                        subscribers.stream().map(Subscriber::subscription).collect(Collectors.toSet()))
                .forEach(warning -> LOG.log(Level.WARNING, warning));
        ManagedThreads threads = startThreads("outbox-", threadFactory, transactions);

        Set<String> listenedFor =
                own.stream().flatMap(each -> each.types().exact().stream()).collect(Collectors.toSet());
        EngineObserver observer =
                telemetry.around(listeners.failureNotices(transactions).andThen(unheard.observer(listenedFor)));
        Statistics statistics = findStatistics();
        var wiring = new Consumers.Wiring(
                config, subscribers, codec::read, observer, threads, workers(own, threads, transactions));
        Consumers consumers = config.provider() == Provider.MEMORY
                ? new MemoryConsumer(wiring, transactions.registry())
                : new TableConsumers(
                        wiring,
                        statistics,
                        transactions,
                        ApplicationName.of(
                                applicationName,
                                own.stream().map(Subscriber::id).toList()));
        allowRebuilds(consumers, listeners.readModels(transactions, threads));
        outbox.assemble(new Outbox.Parts(
                transactions, consumers.storages(), consumers.tables(), consumers.inMemory(), subscribers, threads));
        stop.first(() -> consumers.stop(GRACE));
        consumers.start();
        stop.first(telemetry.watch(administration::status));

        Ticker ticker = new Ticker(consumers::tick, consumers.tickInterval(), threads);
        stop.first(ticker::stop);
        ticker.start();
        Repeater repeater = new Repeater("outbox-supervisor", threadFactory, stop);
        repeater.repeat(ticker::supervise, Ticker.SUPERVISION, Ticker.SUPERVISION);
        if (!statistics.equals(Statistics.NONE)) {
            repeater.repeat(statistics::tick, Duration.ZERO, Duration.ofSeconds(1));
        }
        LOG.log(
                Level.INFO,
                "The outbox has started with " + Key.PROVIDER + "="
                        + config.provider().label() + " and the listeners " + own);
    }

    private ManagedThreads startThreads(String name, ThreadFactory factory, Transactions transactions) {
        ManagedThreads threads = new ManagedThreads(
                name,
                life -> factory.newThread(Enlistment.during(life, transactions)),
                threadFactory,
                Liberty.perTask(context));
        stop.first(() -> threads.stop(GRACE_AFTER_INTERRUPT));
        return threads;
    }

    /**
     * Gives the user's thread factory to the subscriptions that have listeners, and to nothing else. Its threads may be
     * virtual, and listeners that pin all carriers would then stop the ticker and the heartbeat, so that other nodes took
     * this one for dead. Nor does the state of a virtual thread tell a wait for the network from one for the pool.
     */
    private Function<String, Executor> workers(List<Subscriber> own, Executor threads, Transactions transactions) {
        Executor forListeners = settings.get(Key.THREAD_FACTORY)
                .map(set -> JndiNames.lookUp(set.name(), set.text(), ManagedThreadFactory.class, "thread factory"))
                .<Executor>map(factory -> startThreads("outbox-listener-", factory, transactions))
                .orElse(threads);
        Set<String> withListeners = own.stream().map(Subscriber::subscription).collect(Collectors.toSet());
        return subscription -> withListeners.contains(subscription) ? forListeners : threads;
    }

    private static void allowRebuilds(Consumers consumers, List<ReadModel> models) {
        List<JdbcStore> stores =
                consumers.tables().stream().map(OutboxTable::store).toList();
        consumers.tables().forEach(table -> table.engine().rebuildWith(stores, models));
        consumers.inMemory().ifPresent(memory -> memory.engine().rebuildWith(List.of(memory.store()), models));
    }

    private Statistics findStatistics() {
        Statistics.Request request = new Statistics.Request();
        statisticsRequests.fire(request);
        return request.offered();
    }
}
