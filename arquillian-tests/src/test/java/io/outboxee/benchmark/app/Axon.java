package io.outboxee.benchmark.app;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.outboxee.benchmark.app.Messages.Contender;
import io.outboxee.benchmark.app.Messages.Race;
import io.outboxee.benchmark.app.Messages.Work;
import io.outboxee.internal.platform.Outbox;
import io.outboxee.internal.write.Transactions;
import jakarta.annotation.Resource;
import jakarta.enterprise.concurrent.ManagedThreadFactory;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.axonframework.common.transaction.Transaction;
import org.axonframework.eventhandling.EventHandlerInvoker;
import org.axonframework.eventhandling.EventMessage;
import org.axonframework.eventhandling.EventMessageHandler;
import org.axonframework.eventhandling.EventProcessor;
import org.axonframework.eventhandling.GenericDomainEventMessage;
import org.axonframework.eventhandling.PropagatingErrorHandler;
import org.axonframework.eventhandling.SimpleEventHandlerInvoker;
import org.axonframework.eventhandling.StreamingEventProcessor;
import org.axonframework.eventhandling.TrackingEventProcessor;
import org.axonframework.eventhandling.TrackingEventProcessorConfiguration;
import org.axonframework.eventhandling.pooled.PooledStreamingEventProcessor;
import org.axonframework.eventhandling.tokenstore.jdbc.GenericTokenTableFactory;
import org.axonframework.eventhandling.tokenstore.jdbc.JdbcTokenStore;
import org.axonframework.eventhandling.tokenstore.jdbc.PostgresTokenTableFactory;
import org.axonframework.eventsourcing.eventstore.EmbeddedEventStore;
import org.axonframework.eventsourcing.eventstore.jdbc.JdbcEventStorageEngine;
import org.axonframework.eventsourcing.eventstore.jdbc.MySqlEventTableFactory;
import org.axonframework.eventsourcing.eventstore.jdbc.PostgresEventTableFactory;
import org.axonframework.messaging.unitofwork.CurrentUnitOfWork;
import org.axonframework.serialization.Serializer;
import org.axonframework.serialization.json.JacksonSerializer;

/**
 * Axon Framework's two streaming processors on its JDBC event store, with our pool, JTA and managed threads. As its
 * manual advises, it has Jackson, batches and large reads. Each customer is an aggregate, so it keeps the same order.
 */
@ApplicationScoped
public class Axon {
    public static final String EVENTS = "DomainEventEntry";
    public static final String TOKENS = "TokenEntry";

    private static final int READ = 500;
    private static final int THREADS = 4;

    /** A failure rolls its whole batch back, so where events fail, batches must be small. */
    private static final int BATCH_WITH_FAILURES = 5;

    private final DataSource pool = Pools.named(Pools.OURS);

    @Resource
    ManagedThreadFactory threads;

    @Inject
    Outbox outbox;

    private final Serializer json =
            JacksonSerializer.builder().objectMapper(new ObjectMapper()).build();
    private JdbcEventStorageEngine storage;
    private JdbcTokenStore tokens;
    private volatile EmbeddedEventStore store;

    public void createTables() {
        storage = JdbcEventStorageEngine.builder()
                .connectionProvider(pool::getConnection)
                .transactionManager(this::joinOrBegin)
                .eventSerializer(json)
                .snapshotSerializer(json)
                .batchSize(READ)
                .build();
        tokens = JdbcTokenStore.builder()
                .connectionProvider(pool::getConnection)
                .serializer(json)
                .build();
        boolean postgres = Pools.productOf(pool).equals("PostgreSQL");
        storage.createSchema(postgres ? PostgresEventTableFactory.INSTANCE : MySqlEventTableFactory.INSTANCE);
        tokens.createSchema(postgres ? PostgresTokenTableFactory.INSTANCE : GenericTokenTableFactory.INSTANCE);
    }

    public void seed(int count) {
        for (int first = 0; first < count; first += READ) {
            storage.appendEvents(IntStream.range(first, Math.min(count, first + READ))
                    .mapToObj(number -> message(OrderPlaced.keyed(number, Instant.now())))
                    .toList());
        }
    }

    /** Stores the event in the caller's transaction. */
    public void publish(OrderPlaced event) {
        store.publish(message(event));
    }

    public AutoCloseable start(Race race) {
        store = EmbeddedEventStore.builder()
                .storageEngine(storage)
                .threadFactory(threads)
                .fetchDelay(50)
                .timeUnit(TimeUnit.MILLISECONDS)
                .build();
        List<ScheduledExecutorService> executors = new ArrayList<>();
        List<EventProcessor> processors = race.names().stream()
                .<EventProcessor>map(name ->
                        race.contender() == Contender.POOLED ? pooled(name, race, executors) : tracking(name, race))
                .toList();
        processors.forEach(EventProcessor::start);
        return () -> {
            processors.stream().map(EventProcessor::shutdownAsync).toList().forEach(CompletableFuture::join);
            executors.forEach(ScheduledExecutorService::shutdownNow);
            store.shutDown();
        };
    }

    private StreamingEventProcessor pooled(String name, Race race, List<ScheduledExecutorService> executors) {
        int size = race.work() == Work.WAIT ? Race.WAITING_THREADS : THREADS;
        ScheduledExecutorService coordinator = Executors.newScheduledThreadPool(1, threads);
        ScheduledExecutorService workers = Executors.newScheduledThreadPool(size, threads);
        executors.addAll(List.of(coordinator, workers));
        return PooledStreamingEventProcessor.builder()
                .name(name)
                .eventHandlerInvoker(handler(name, race.work()))
                .messageSource(store)
                .tokenStore(tokens)
                .transactionManager(this::joinOrBegin)
                .coordinatorExecutor(coordinator)
                .workerExecutor(workers)
                .initialSegmentCount(size)
                .batchSize(batchOf(race))
                // A segment that has failed is claimed again after this long.
                .tokenClaimInterval(race.work() == Work.WAIT ? Race.RETRY_MILLIS : 5000)
                .build();
    }

    private StreamingEventProcessor tracking(String name, Race race) {
        int size = race.work() == Work.WAIT ? Race.WAITING_THREADS : 1;
        return TrackingEventProcessor.builder()
                .name(name)
                .eventHandlerInvoker(handler(name, race.work()))
                .messageSource(store)
                .tokenStore(tokens)
                .transactionManager(this::joinOrBegin)
                .trackingEventProcessorConfiguration(TrackingEventProcessorConfiguration.forParallelProcessing(size)
                        .andBatchSize(batchOf(race))
                        .andEventAvailabilityTimeout(200, TimeUnit.MILLISECONDS)
                        .andThreadFactory(unused -> threads))
                .build();
    }

    private static int batchOf(Race race) {
        return race.work() == Work.WAIT ? BATCH_WITH_FAILURES : Race.BATCH;
    }

    // By default Axon logs a failure and skips the event. To lose nothing, the failure must reach the processor.
    private EventHandlerInvoker handler(String name, Work work) {
        Tally tally = Tally.current().in(name);
        EventMessageHandler handler = message -> {
            OrderPlaced event = (OrderPlaced) message.getPayload();
            switch (work) {
                case COUNT -> tally.listen(event);
                case BOOK -> Ledger.book(pool, event, name);
                case WAIT -> {
                    tally.callPartner(event);
                    CurrentUnitOfWork.get().afterCommit(unused -> tally.count(event.number()));
                }
            }
            return null;
        };
        return SimpleEventHandlerInvoker.builder()
                .eventHandlers(handler)
                .listenerInvocationErrorHandler(PropagatingErrorHandler.instance())
                .build();
    }

    private static EventMessage<OrderPlaced> message(OrderPlaced event) {
        return new GenericDomainEventMessage<>("Customer", event.customer(), event.number() / Race.KEYS, event);
    }

    private Transaction joinOrBegin() {
        Transactions transactions = outbox.transactions();
        boolean joins = transactions.registry().getTransactionStatus() != Status.STATUS_NO_TRANSACTION;
        Consumer<Step> ifOwn = step -> {
            try {
                if (!joins) {
                    step.run();
                }
            } catch (Exception failure) {
                throw new IllegalStateException(failure);
            }
        };
        ifOwn.accept(transactions.user()::begin);
        return new Transaction() {
            @Override
            public void commit() {
                ifOwn.accept(transactions.user()::commit);
            }

            @Override
            public void rollback() {
                ifOwn.accept(transactions.user()::rollback);
            }
        };
    }

    private interface Step {
        void run() throws Exception;
    }
}
