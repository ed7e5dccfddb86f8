package io.outboxee.internal.write;

import io.outboxee.DomainEvent;
import io.outboxee.EventSource;
import io.outboxee.EventType;
import io.outboxee.OutgoingEvent;
import io.outboxee.internal.consume.listener.CarriedContext;
import io.outboxee.internal.consume.listener.Tracing;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.payload.EventClass;
import io.outboxee.internal.row.ColumnText;
import io.outboxee.internal.row.ErasureMarks;
import io.outboxee.internal.row.InboundMarks;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.store.StoreWriter;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import jakarta.transaction.Status;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides, by the state of the firing thread's transaction, what becomes of an event. */
@ApplicationScoped
public class EventWriter {

    private static final System.Logger LOG = System.getLogger(EventWriter.class.getName());

    private static final String REMEDIES = "there is no JTA transaction, and a resource-local one does not count."
            + " Begin one, as with @Transactional or a session bean. To store an event by itself, call"
            + " EventPublisher.publishNow";

    /** The event that {@code publishNow} has stored, on its way to CDI's observers. */
    private static final ThreadLocal<Object> STORED = new ThreadLocal<>();

    private final Map<Class<?>, EventClass> classes = new ConcurrentHashMap<>();
    private WriteTarget outbox;
    private RowMaker rows;
    private CarriedContext context;
    private Tracing tracing;

    /** Without it, the transaction's own synchronization writes all that is staged. */
    @Inject
    @Nullable
    Event<StagedEvents> flushBeforeCompletion;

    /** Public for the test kit, which has no container. */
    @Inject
    public void connect(WriteTarget outbox, RowMaker rows, CarriedContext context, Tracing tracing) {
        this.outbox = outbox;
        this.rows = rows;
        this.context = context;
        this.tracing = tracing;
    }

    @SuppressWarnings("ReferenceEquality") // An equal event that an observer fires is another one.
    public void write(Object fired, EventClass type) {
        if (STORED.get() == fired) {
            STORED.remove();
        } else {
            write(type.name(), () -> describe(fired, type));
        }
    }

    EventClass classOf(Object event) {
        EventClass known = classes.get(event.getClass());
        return known != null ? known : classes.computeIfAbsent(event.getClass(), EventClass::of);
    }

    /** Commits the event by itself, and then has it fired without storing it again. */
    public void writeNow(DomainEvent event, Consumer<DomainEvent> fire) {
        EventClass type = classOf(event);
        writeAtOnce(type.name(), () -> describe(event, type), outbox.transactions());
        STORED.set(event);
        try {
            fire.accept(event);
        } finally {
            STORED.remove();
        }
    }

    public void writeNow(OutgoingEvent event) {
        writeAtOnce(event.eventType(), () -> agreeingWithItsPayload(event), outbox.transactions());
    }

    /** Throws while the source still has its events. */
    void requireTransactionFor(EventSource source) {
        int status = outbox.transactionStatus();
        if ((status == Status.STATUS_NO_TRANSACTION || status == Status.STATUS_COMMITTED)
                && !outbox.allowsNoTransaction()) {
            throw new IllegalStateException(
                    "The events of " + source.getClass().getName() + " were not stored: " + REMEDIES);
        }
    }

    public void write(OutgoingEvent event) {
        write(event.eventType(), () -> agreeingWithItsPayload(event));
    }

    public void schedule(DomainEvent event, Instant at) {
        EventClass type = classOf(event);
        write(type.name(), () -> describe(event, type).notBefore(Objects.requireNonNull(at, "the time is null")));
    }

    /** Whether this thread's open transaction has fired or recorded a match for the event id, or for the key and due by now. */
    public boolean hasUncommitted(@Nullable String eventId, @Nullable String key) {
        int status = outbox.transactionStatus();
        Instant now = outbox.clock().instant();
        return (status == Status.STATUS_ACTIVE || status == Status.STATUS_MARKED_ROLLBACK)
                && outbox.transactions().registry().getResource(this) instanceof StagedEvents staged
                && staged.has(
                        (itsId, itsKey) -> Objects.equals(itsId, eventId) || (key != null && key.equals(itsKey)), now);
    }

    private void write(String type, Supplier<OutgoingEvent> event) {
        switch (outbox.transactionStatus()) {
            case Status.STATUS_ACTIVE -> stage(type, event, staged());
            case Status.STATUS_NO_TRANSACTION, Status.STATUS_COMMITTED -> {
                if (!outbox.allowsNoTransaction()) {
                    throw new IllegalStateException("Event " + LogText.quote(type) + " was not stored: " + REMEDIES);
                }
                writeAtOnce(type, event, outbox.transactions());
            }
            case Status.STATUS_MARKED_ROLLBACK -> {
                // It goes the way of the transaction's other work.
            }
            default ->
                throw new IllegalStateException("Event " + LogText.quote(type)
                        + " was not stored: its transaction has rolled back or is ending. Fire it in a new one");
        }
    }

    public boolean cancel(String eventId) {
        Cancellation cancellation = new Cancellation(eventId, outbox.clock().instant());
        return switch (outbox.transactionStatus()) {
            case Status.STATUS_ACTIVE -> staged().cancel(cancellation, outbox.storages());
            case Status.STATUS_NO_TRANSACTION, Status.STATUS_COMMITTED -> cancelAtOnce(cancellation);
            case Status.STATUS_MARKED_ROLLBACK -> false;
            default ->
                throw cancellation.failure(
                        "its transaction has rolled back or is ending. Cancel it in a new one", null);
        };
    }

    private boolean cancelAtOnce(Cancellation cancellation) {
        if (!outbox.allowsNoTransaction()) {
            throw cancellation.failure(REMEDIES, null);
        }
        boolean cancelled = false;
        try {
            for (StoreWriter storage : outbox.storages()) {
                cancelled |= outbox.transactions().lender().inNewTransaction(() -> cancellation.applyTo(storage));
            }
        } catch (SQLException cause) {
            IllegalStateException failure = cancellation.failure("the outbox table could not be written", cause);
            // The caller may be a transactional observer, whose exception nobody would see.
            LOG.log(Level.ERROR, failure.getMessage(), LogText.withoutMessages(cause));
            throw failure;
        }
        return cancelled;
    }

    /** Those of this thread's transaction, which must be active. */
    StagedEvents staged() {
        Transactions transactions = outbox.transactions();
        StagedEvents staged = (StagedEvents) transactions.registry().getResource(this);
        if (staged == null) {
            staged = new StagedEvents(transactions, outbox.jpa());
            transactions.registry().registerInterposedSynchronization(staged);
            transactions.registry().putResource(this, staged);
            // Once a transaction, however many events it has.
            if (flushBeforeCompletion != null) {
                flushBeforeCompletion.fire(staged);
            }
        }
        return staged;
    }

    private void stage(String type, Supplier<OutgoingEvent> event, StagedEvents staged) {
        try {
            OutgoingEvent described = event.get();
            Origin origin = staged.originOf(described.payload());
            Map<String, String> headers = Objects.requireNonNullElseGet(origin.context(), context::capture);
            publish(described, headers, (storage, row) -> staged.add(storage, row, origin.position()));
        } catch (RuntimeException cause) {
            RuntimeException refusal = refusal(type, cause);
            staged.fail(refusal);
            throw refusal;
        } catch (Error cause) {
            staged.fail(refusal(type, cause));
            throw cause;
        }
    }

    private void writeAtOnce(String type, Supplier<OutgoingEvent> event, Transactions transactions) {
        try {
            publish(event.get(), context.capture(), (storage, row) -> commit(storage, List.of(row), transactions));
        } catch (RuntimeException cause) {
            // The caller may be a transactional observer, whose exception nobody would see.
            LOG.log(Level.ERROR, notStored(type, cause), LogText.withoutMessages(cause));
            throw refusal(type, cause);
        }
    }

    private void publish(OutgoingEvent event, Map<String, String> headers, BiConsumer<StoreWriter, NewRow> sink) {
        StoreWriter storage = outbox.storage(event.connection().orElse(""));
        String id = event.id().orElseGet(() -> UUID.randomUUID().toString());
        headers.putAll(event.headers());
        // A listener that passes its event's headers on has made a new event, which the relay may send.
        InboundMarks.ALL.forEach(headers::remove);
        ErasureMarks.HEADERS.forEach(headers::remove);
        headers.remove(NewRow.DUE_HEADER);
        Tracing.Span span = tracing.publish(event.destination(), event.eventType(), id, headers);
        try {
            sink.accept(storage, rows.make(event, id, headers));
        } catch (RuntimeException failure) {
            span.failed(failure);
            throw failure;
        } finally {
            span.close();
        }
    }

    private static void commit(StoreWriter storage, List<NewRow> rows, Transactions transactions) {
        AtomicBoolean inserted = new AtomicBoolean();
        try {
            transactions.lender().inNewTransaction(() -> {
                storage.insert(rows);
                return inserted.getAndSet(true);
            });
        } catch (SQLException failure) {
            throw new IllegalStateException("the outbox table could not be written", failure);
        } catch (RuntimeException failure) {
            throw inserted.get() ? new CommitFailure(failure) : failure;
        }
        storage.committed(rows);
    }

    private OutgoingEvent describe(Object fired, EventClass type) {
        rows.checkName(type.name(), fired);
        OutgoingEvent event =
                OutgoingEvent.of(type.destination(), type.name(), fired).withConnection(type.connection());
        if (fired instanceof DomainEvent domain) {
            OutgoingEvent identified = event.withId(ColumnText.identifier("event id", domain.eventId()));
            return Objects.requireNonNull(domain.partitionKey(), "partitionKey() returned null, not an Optional")
                    .map(identified::withPartitionKey)
                    .orElse(identified);
        }
        return event;
    }

    /** A mistyped type would reach no listener, and an event without its payload's id and key is neither cancelled nor ordered. */
    private OutgoingEvent agreeingWithItsPayload(OutgoingEvent event) {
        Class<?> payload = event.payload().getClass();
        if (payload.isAnnotationPresent(EventType.class)
                && !classOf(event.payload()).names().contains(event.eventType())) {
            throw new IllegalArgumentException("the @EventType of its payload, " + payload.getName() + ", is "
                    + LogText.quote(classOf(event.payload()).name()) + ". Use that type, or make this one an alias");
        }
        if (event.payload() instanceof DomainEvent domain) {
            boolean losesKey = domain.partitionKey().isPresent()
                    && event.partitionKey().isEmpty()
                    && !event.headers().containsKey(NewRow.KEY_HEADER);
            if (losesKey || event.id().isEmpty()) {
                throw new IllegalArgumentException("its payload is the DomainEvent " + payload.getName() + ", whose "
                        + (event.id().isEmpty() ? "id" : "key")
                        + " would be dropped. Publish or schedule the DomainEvent"
                        + " itself, or call " + (event.id().isEmpty() ? "withId" : "withPartitionKey"));
            }
        }
        return event;
    }

    private static RuntimeException refusal(String type, Throwable cause) {
        String message =
                notStored(type, cause) + ": " + Objects.requireNonNullElseGet(cause.getMessage(), cause::toString);
        return cause instanceof IllegalArgumentException
                ? new IllegalArgumentException(message, cause)
                : new IllegalStateException(message, cause);
    }

    private static String notStored(String type, Throwable cause) {
        return "Event " + LogText.quote(type)
                + (cause instanceof CommitFailure ? " may not have been stored" : " was not stored");
    }

    /** The database may have committed all the same, if only its answer was lost. */
    private static final class CommitFailure extends IllegalStateException {
        private static final long serialVersionUID = 1L;

        CommitFailure(Throwable cause) {
            super("its commit has failed", cause);
        }
    }
}
