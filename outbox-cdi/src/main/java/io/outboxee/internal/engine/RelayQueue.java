package io.outboxee.internal.engine;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.log.LogText;
import io.outboxee.spi.Downstream;
import io.outboxee.spi.SendResult;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers rows that their listeners have seen, and sends them downstream one batch at a time. */
final class RelayQueue {

    private static final int MAX_BATCH_CHARACTERS = 8 << 20;
    // What was claimed during one round trip goes with the next, unless a slow broker might then run out of time.
    private static final int CLAIMS_PER_QUICK_SEND = 4;
    private static final Duration QUICK_PER_EVENT = Duration.ofMillis(2);

    private final Node node;
    private final Downstream downstream;
    private final Broker broker;
    private final Loop loop;
    private final Deque<Waiting> queue = new ArrayDeque<>();
    private volatile boolean quick;

    RelayQueue(Node node, Downstream downstream, Broker broker) {
        this.node = node;
        this.downstream = downstream;
        this.broker = broker;
        loop = new Loop(node.executor(), this::round);
    }

    /** False if the broker is down: that is noted in the progress, and the row stays with the caller. */
    boolean offer(Progress progress, EventEnvelope event) {
        Instant now = node.now();
        if (!broker.admits(now)) {
            progress.brokerDown();
            return false;
        }
        progress.held.startCall(now);
        // A large payload is read again for its send, so that the queue stays small.
        Waiting waiting = new Waiting(
                progress, event.partitionKey().orElse(null), progress.held.row.payload() == null ? null : event, false);
        synchronized (this) {
            queue.add(waiting);
        }
        return true;
    }

    void stir() {
        if (hasWaiting()) {
            loop.request();
        }
    }

    boolean isIdle() {
        return loop.isIdle();
    }

    /** Gives up the rows that have not been sent, keeping note of the listeners that have them. */
    void abandon() {
        for (Waiting waiting : takeAll()) {
            waiting.progress.notReached(Relay.ID, null);
            finish(waiting.progress);
        }
    }

    private void round() {
        List<Sending> batch = nextBatch();
        if (!batch.isEmpty()) {
            boolean decided = true;
            try {
                Instant quickUntil = node.now().plus(QUICK_PER_EVENT.multipliedBy(batch.size()));
                decided = send(batch);
                quick = node.now().isBefore(quickUntil);
            } finally {
                if (decided) {
                    batch.forEach(sending -> finish(sending.progress()));
                } else {
                    requeueSingly(batch);
                }
            }
        }
        node.stir().run();
    }

    private List<Sending> nextBatch() {
        List<Sending> batch = new ArrayList<>();
        Set<String> keys = new HashSet<>();
        long characters = 0;
        int most = node.settings().batchSize() * (quick ? CLAIMS_PER_QUICK_SEND : 1);
        while (batch.size() < most && characters < MAX_BATCH_CHARACTERS) {
            Waiting next = take(keys);
            if (next == null) {
                break;
            }
            EventEnvelope event = eventToSend(next);
            if (event == null) {
                finish(next.progress);
            } else {
                batch.add(new Sending(next, event));
                characters += event.payload().length();
                if (next.alone) {
                    break;
                }
            }
        }
        return batch;
    }

    private @Nullable EventEnvelope eventToSend(Waiting waiting) {
        Held held = waiting.progress.held;
        Instant now = node.now();
        if (!held.isLeasedAt(now) || held.isOverdue(now, node.settings().lease())) {
            waiting.progress.notReached(Relay.ID, null);
            return null;
        }
        held.startCall(now);
        try {
            return waiting.event == null ? node.envelopes().open(held.row) : waiting.event;
        } catch (SQLException | RuntimeException | Error ours) {
            waiting.progress.notReached(Relay.ID, LogText.describe(ours));
            return null;
        }
    }

    /** False if the downstream threw and it is not known for which event. */
    private boolean send(List<Sending> batch) {
        List<SendResult> results;
        try {
            results = List.copyOf(
                    downstream.send(batch.stream().map(Sending::event).toList()));
            if (results.size() != batch.size()) {
                throw new IllegalStateException(
                        "The downstream gave " + results.size() + " results for " + batch.size() + " events");
            }
        } catch (Throwable failure) {
            Thread.interrupted();
            if (batch.size() == 1) {
                batch.get(0).progress().threw(Relay.ID, failure);
            }
            return batch.size() == 1;
        }
        note(batch, results);
        return true;
    }

    private synchronized void requeueSingly(List<Sending> batch) {
        for (int i = batch.size() - 1; i >= 0; i--) {
            Waiting waiting = batch.get(i).waiting;
            queue.addFirst(new Waiting(waiting.progress, waiting.key, waiting.event, true));
        }
    }

    private void note(List<Sending> batch, List<SendResult> results) {
        boolean down = results.stream().allMatch(result -> result.status() == SendResult.Status.UNAVAILABLE);
        for (int i = 0; i < batch.size(); i++) {
            Progress progress = batch.get(i).progress();
            SendResult result = results.get(i);
            switch (result.status()) {
                case ACCEPTED -> progress.delivered(Relay.ID);
                case REJECTED -> progress.rejected(Relay.ID, result.reason());
                case UNAVAILABLE -> {
                    if (down) {
                        progress.brokerDown();
                    } else {
                        progress.notReached(Relay.ID, result.reason());
                    }
                }
            }
        }
        if (!down) {
            broker.up();
            return;
        }
        broker.down(results.get(0).reason());
        for (Waiting waiting : takeAll()) {
            waiting.progress.brokerDown();
            finish(waiting.progress);
        }
    }

    private void finish(Progress progress) {
        Instant now = node.now();
        node.holdings().finish(progress.conclude(node.settings(), now), now);
    }

    private synchronized boolean hasWaiting() {
        return !queue.isEmpty();
    }

    // Lanes let only one row of a key come here, but LaraFly's rows have their key in a header and no lane.
    private synchronized @Nullable Waiting take(Set<String> keysInBatch) {
        for (Iterator<Waiting> all = queue.iterator(); all.hasNext(); ) {
            Waiting next = all.next();
            if (next.key == null || keysInBatch.add(next.key)) {
                all.remove();
                return next;
            }
        }
        return null;
    }

    private synchronized List<Waiting> takeAll() {
        List<Waiting> all = List.copyOf(queue);
        queue.clear();
        return all;
    }

    private record Waiting(
            Progress progress,
            @Nullable String key,
            @Nullable EventEnvelope event,
            boolean alone) {}

    private record Sending(Waiting waiting, EventEnvelope event) {

        Progress progress() {
            return waiting.progress;
        }
    }
}
