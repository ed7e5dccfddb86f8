package io.outboxee.internal.platform.listener;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.consume.AmbiguousEvent;
import io.outboxee.internal.consume.CommitGuard;
import io.outboxee.internal.consume.Invocation;
import io.outboxee.internal.consume.listener.CarriedContext;
import io.outboxee.internal.consume.listener.ListenerSubscriber;
import io.outboxee.internal.consume.listener.OutboxFault;
import io.outboxee.internal.consume.listener.Repeats;
import io.outboxee.internal.consume.listener.Tracing;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.payload.PayloadReader;
import io.outboxee.internal.platform.listener.Parameters.Item;
import io.outboxee.internal.row.TypePatterns;
import io.outboxee.internal.write.Transactions;
import jakarta.transaction.HeuristicMixedException;
import jakarta.transaction.NotSupportedException;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import java.util.ArrayList;
import java.util.List;

/** Delivers to one listener. From the outside in: request context, span, carried context, transaction, the method. */
public final class BeanListener extends ListenerSubscriber {

    private final ListenerMethod listener;
    private final Invoker bean;
    private final Surroundings surroundings;
    private final Services services;

    public BeanListener(ListenerMethod listener, Invoker bean, Surroundings surroundings, Services services) {
        this.listener = listener;
        this.bean = bean;
        this.surroundings = surroundings;
        this.services = services;
    }

    @Override
    public String id() {
        return listener.id();
    }

    @Override
    public String subscription() {
        return listener.subscription();
    }

    @Override
    public TypePatterns types() {
        return listener.types();
    }

    @Override
    public int batchSize() {
        return listener.batch();
    }

    @Override
    public boolean splitsBatchesBy(String header) {
        return services.context().reads(header);
    }

    @Override
    protected void handle(Invocation call) throws Exception {
        surroundings.run(() -> trace(call));
    }

    private void trace(Invocation call) throws Exception {
        List<EventEnvelope> events = call.events();
        inSpan(
                services.tracing().process(events, id()),
                () -> services.context().within(events, () -> decodeAndCall(call)));
    }

    private static void inSpan(Tracing.Span span, CarriedContext.Work work) throws Exception {
        try (span) {
            try {
                work.run();
            } catch (Exception | Error failure) {
                span.failed(failure);
                throw failure;
            }
        }
    }

    private void decodeAndCall(Invocation call) throws Exception {
        List<EventEnvelope> events = call.events();
        List<Item> items = new ArrayList<>(events.size());
        for (EventEnvelope event : events) {
            items.add(listener.parameters().decode(event, services.reader()));
        }
        try {
            if (listener.inbox() == null) {
                callInItsOwnTransaction(items, call.guard());
            } else {
                callOnce(listener.inbox(), items, call);
            }
        } catch (Exception | Error failure) {
            // A server may tell the synchronizations of a commit and then throw this, as the database gave no answer.
            if (LogText.causes(failure).stream().anyMatch(HeuristicMixedException.class::isInstance)) {
                call.guard().commitIsInDoubt();
            }
            rollBackAfter(failure);
            throw failure;
        }
    }

    private void callInItsOwnTransaction(List<Item> items, CommitGuard guard) throws Exception {
        try (OwnTransaction own = OwnTransaction.expect(services.transactions().registry(), guard)) {
            invoke(items);
            if (own.isUncommitted()) {
                throw rolledBack();
            }
        }
        if (services.transactions().rollBackLeftover()) {
            throw new IllegalStateException("The listener left a transaction open, and it was rolled back");
        }
    }

    private void callOnce(String inbox, List<Item> items, Invocation call) throws Exception {
        Repeats.Fresh<Item> fresh = beginWithEntries(inbox, items, call);
        new OwnTransaction(services.transactions().registry(), call.guard()).attach();
        if (items.size() > 1 && !listener.parameters().lists()) {
            for (Item item : fresh.items()) {
                if (Thread.interrupted()) {
                    throw new InterruptedException("The batch has run out of time, or the outbox is stopping");
                }
                inSpan(services.tracing().processInBatch(item.event(), id()), () -> invokeAsCause(List.of(item)));
                requireActive();
            }
        } else if (!fresh.items().isEmpty()) {
            invokeAsCause(fresh.items());
        }
        requireActive();
        if (!fresh.items().isEmpty()) {
            services.inbox().requireEntry(inbox, id(), fresh.sightings().get(0));
        }
        services.transactions().user().commit();
        if (!call.guard().hasCommitted()) {
            throw rolledBack();
        }
    }

    /** Returns the items that are no repeats, of earlier deliveries or of each other. */
    private Repeats.Fresh<Item> beginWithEntries(String inbox, List<Item> items, Invocation call) throws OutboxFault {
        try {
            services.transactions().user().begin();
            return Repeats.leaveOut(call, items, events -> services.inbox().enter(inbox, id(), events));
        } catch (IllegalArgumentException | AmbiguousEvent ofTheEvent) {
            throw ofTheEvent;
        } catch (NotSupportedException | SystemException | RuntimeException ours) {
            throw new OutboxFault("The inbox entry could not be made", ours);
        }
    }

    private void invokeAsCause(List<Item> items) throws Exception {
        services.context().causedBy(items.stream().map(Item::event).toList(), () -> invoke(items));
    }

    private void invoke(List<Item> items) throws Exception {
        bean.call(listener.parameters().arguments(items));
    }

    private void requireActive() {
        if (services.transactions().registry().getTransactionStatus() != Status.STATUS_ACTIVE) {
            throw rolledBack();
        }
    }

    private void rollBackAfter(Throwable failure) {
        try {
            services.transactions().rollBackLeftover();
        } catch (SystemException | RuntimeException alsoFailed) {
            failure.addSuppressed(alsoFailed);
        }
    }

    private static IllegalStateException rolledBack() {
        return new IllegalStateException(
                "The listener returned, but its transaction did not commit: it was marked for rollback, timed out, or got no"
                        + " answer to its commit");
    }

    /** What all listeners share. */
    public record Services(
            Transactions transactions, JtaInbox inbox, PayloadReader reader, CarriedContext context, Tracing tracing) {}
}
