package io.outboxee.internal.relay;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.consume.CallResult;
import io.outboxee.internal.consume.Invocation;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.internal.row.TypePatterns;
import io.outboxee.spi.Downstream;
import io.outboxee.spi.SendResult;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** Sends events to a {@link Downstream}, on the terms that its Javadoc gives. */
public final class RelaySubscriber implements Subscriber {
    // What was claimed during one round trip goes with the next, unless a slow broker might then run out of time.
    private static final int CLAIMS_PER_QUICK_SEND = 4;
    private static final Duration QUICK_PER_EVENT = Duration.ofMillis(2);

    private final String subscription;
    private final TypePatterns types;
    private final Downstream downstream;
    private final int claimSize;
    private final Clock clock;
    private volatile boolean quick;

    public RelaySubscriber(String subscription, TypePatterns types, Downstream downstream, int claimSize, Clock clock) {
        this.subscription = subscription;
        this.types = types;
        this.downstream = downstream;
        this.claimSize = claimSize;
        this.clock = clock;
    }

    @Override
    public String id() {
        return RELAY_ID;
    }

    @Override
    public TypePatterns types() {
        return types;
    }

    @Override
    public String subscription() {
        return subscription;
    }

    @Override
    public int batchSize() {
        return claimSize * (quick ? CLAIMS_PER_QUICK_SEND : 1);
    }

    @Override
    public boolean isRemote() {
        return true;
    }

    public Downstream downstream() {
        return downstream;
    }

    @Override
    public List<CallResult> deliver(Invocation call) {
        Instant quickUntil =
                clock.instant().plus(QUICK_PER_EVENT.multipliedBy(call.events().size()));
        List<CallResult> results = send(call.events());
        quick = clock.instant().isBefore(quickUntil);
        return results;
    }

    private List<CallResult> send(List<EventEnvelope> batch) {
        try {
            List<SendResult> results = List.copyOf(downstream.send(batch));
            if (results.size() != batch.size()) {
                throw new IllegalStateException(
                        "The downstream gave " + results.size() + " results for " + batch.size() + " events");
            }
            return results.stream().map(RelaySubscriber::answer).toList();
        } catch (Throwable failure) {
            // Nobody knows for which event, so each is sent by itself.
            return Collections.nCopies(
                    batch.size(), batch.size() == 1 ? CallResult.thrown(failure) : new CallResult.NotTried(1));
        }
    }

    private static CallResult answer(SendResult result) {
        return switch (result.status()) {
            case ACCEPTED -> CallResult.DELIVERED;
            case REJECTED -> new CallResult.Failed(result.reason(), null);
            case DEFERRED -> new CallResult.Deferred(result.reason());
            case UNAVAILABLE -> new CallResult.Unavailable(result.reason());
        };
    }

    @Override
    public String toString() {
        return "the relay (" + types + ")";
    }
}
