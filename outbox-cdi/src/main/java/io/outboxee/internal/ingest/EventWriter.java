package io.outboxee.internal.ingest;

import io.outboxee.DomainEvent;
import io.outboxee.OutgoingEvent;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.model.ColumnText;
import io.outboxee.internal.model.EventClass;
import io.outboxee.internal.model.InboundMarks;
import io.outboxee.internal.model.NewRow;
import io.outboxee.internal.store.StoreWriter;
import io.outboxee.internal.subscriber.CarriedContext;
import io.outboxee.internal.subscriber.Tracing;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import jakarta.transaction.Status;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides, by the state of the firing thread's transaction, what becomes of an event. */
@ApplicationScoped
public class EventWriter {

    private static final System.Logger LOG = System.getLogger(EventWriter.class.getName());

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

    public void write(Object fired, EventClass type) {
        write(type.name(), () -> {
            rows.checkName(type.name(), fired);
            return describe(fired, type);
        });
    }

    public void write(OutgoingEvent event) {
        write(event.eventType(), () -> event);
    }

    private void write(String type, Supplier<OutgoingEvent> event) {
        Transactions transactions = outbox.transactions();
        switch (outbox.transactionStatus()) {
            case Status.STATUS_ACTIVE -> stage(type, event, stagedIn(transactions));
            case Status.STATUS_NO_TRANSACTION, Status.STATUS_COMMITTED -> writeAtOnce(type, event, transactions);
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
            case Status.STATUS_ACTIVE -> stagedIn(outbox.transactions()).cancel(cancellation, outbox.storages());
            case Status.STATUS_NO_TRANSACTION, Status.STATUS_COMMITTED -> cancelAtOnce(cancellation);
            case Status.STATUS_MARKED_ROLLBACK -> false;
            default ->
                throw cancellation.failure(
                        "its transaction has rolled back or is ending. Cancel it in a new one", null);
        };
    }

    private boolean cancelAtOnce(Cancellation cancellation) {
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

    private StagedEvents stagedIn(Transactions transactions) {
        StagedEvents staged = (StagedEvents) transactions.registry().getResource(this);
        if (staged == null) {
            staged = new StagedEvents(transactions);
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
            publish(event.get(), staged::add);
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
            publish(event.get(), (storage, row) -> commit(storage, List.of(row), transactions));
        } catch (RuntimeException cause) {
            // The caller may be a transactional observer, whose exception nobody would see.
            LOG.log(Level.ERROR, "Event " + LogText.quote(type) + " was not stored", LogText.withoutMessages(cause));
            throw refusal(type, cause);
        }
    }

    private void publish(OutgoingEvent event, BiConsumer<StoreWriter, NewRow> sink) {
        StoreWriter storage = outbox.storage(event.connection().orElse(""));
        String id = event.id().orElseGet(() -> UUID.randomUUID().toString());
        Map<String, String> headers = context.capture();
        headers.putAll(event.headers());
        // A listener that passes its event's headers on has made a new event, which the relay may send.
        InboundMarks.ALL.forEach(headers::remove);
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
        try {
            transactions.lender().inNewTransaction(() -> {
                storage.insert(rows);
                return rows;
            });
        } catch (SQLException failure) {
            throw new IllegalStateException("the outbox table could not be written", failure);
        }
        storage.committed(rows);
    }

    private static OutgoingEvent describe(Object fired, EventClass type) {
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

    private static RuntimeException refusal(String type, Throwable cause) {
        String message = "Event " + LogText.quote(type) + " was not stored: "
                + Objects.requireNonNullElseGet(cause.getMessage(), cause::toString);
        return cause instanceof IllegalArgumentException
                ? new IllegalArgumentException(message, cause)
                : new IllegalStateException(message, cause);
    }
}
