package io.outboxee.contract;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.config.SubscriptionName;
import io.outboxee.internal.consume.Invocation;
import io.outboxee.internal.consume.listener.ListenerSubscriber;
import io.outboxee.internal.row.TypePatterns;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** A subscriber to one type, or to {@code *}, that records its calls. */
final class Listener extends ListenerSubscriber {

    final Queue<EventEnvelope> calls;

    final Queue<List<String>> batches = new ConcurrentLinkedQueue<>();
    int batch = 1;
    private final String id;
    private final String type;
    private final BatchAction action;
    private final String subscription;

    Listener(String id, String type, Action action) {
        this(
                id,
                type,
                (events, calls) -> {
                    for (EventEnvelope event : events) {
                        calls.add(event);
                        action.on(event);
                    }
                },
                SubscriptionName.DEFAULT,
                new ConcurrentLinkedQueue<>());
    }

    /** One that hands each batch on whole, and records no calls. */
    static Listener ofBatches(String id, Consumer<List<EventEnvelope>> action) {
        return new Listener(
                id,
                "*",
                (events, calls) -> action.accept(events),
                SubscriptionName.DEFAULT,
                new ConcurrentLinkedQueue<>());
    }

    private Listener(String id, String type, BatchAction action, String subscription, Queue<EventEnvelope> calls) {
        this.subscription = subscription;
        this.calls = calls;
        this.id = id;
        this.type = type;
        this.action = action;
    }

    static Listener named(String id) {
        return new Listener(id, "*", event -> {});
    }

    static Listener doing(Action action) {
        return new Listener("listener", "*", action);
    }

    static Listener failingOn(String eventId) {
        return doing(event -> {
            if (event.eventId().equals(eventId)) {
                throw new IllegalStateException("no good");
            }
        });
    }

    /** The same listener in another subscription. The two record their calls together. */
    Listener in(String other) {
        return new Listener(id, type, action, other, calls).inBatchesOf(batch);
    }

    Listener inBatchesOf(int size) {
        batch = size;
        return this;
    }

    @Override
    public int batchSize() {
        return batch;
    }

    @Override
    public String subscription() {
        return subscription;
    }

    List<String> ids() {
        return calls.stream().map(EventEnvelope::eventId).toList();
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public TypePatterns types() {
        return TypePatterns.of(List.of(type));
    }

    @Override
    protected void handle(Invocation call) throws Exception {
        List<EventEnvelope> events = call.events();
        if (batch > 1) {
            batches.add(events.stream().map(EventEnvelope::eventId).toList());
        }
        action.on(events, calls);
    }

    interface Action {
        void on(EventEnvelope event) throws Exception;
    }

    private interface BatchAction {
        void on(List<EventEnvelope> events, Queue<EventEnvelope> calls) throws Exception;
    }
}
