package io.outboxee.internal.engine;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.model.Change;
import io.outboxee.internal.store.WorkQueue;
import jakarta.json.JsonException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Makes one call, on a worker's thread: it opens the rows and hands them to the subscriber. */
final class Caller {
    private static final int MAX_BATCH_CHARACTERS = 8 << 20;

    private final WorkQueue queue;
    private final Envelopes envelopes;
    private final Activity activity;

    Caller(WorkQueue queue, Envelopes envelopes, Activity activity) {
        this.queue = queue;
        this.envelopes = envelopes;
        this.activity = activity;
    }

    /**
     * One result for each of the call's rows. It does not throw.
     *
     * @param leaseEnd written with a suspect's attempt; its claim's own end might undo a renewal made meanwhile
     */
    List<CallResult> call(Call call, Instant leaseEnd) {
        if (call.subscriber == null) {
            Objects.requireNonNull(call.notice).run();
            return List.of();
        }
        List<CallResult> results = new ArrayList<>(call.deliveries.size());
        Delivery first = call.deliveries.get(0);
        try {
            if (call.countsAhead && !countAttempt(first, leaseEnd)) {
                results.add(new CallResult.Ended(Change.HAND_BACK));
            } else {
                List<EventEnvelope> events = open(call.deliveries);
                List<Invocation.Origin> origins = call.deliveries.subList(0, events.size()).stream()
                        .map(Delivery::origin)
                        .toList();
                results.addAll(activity.call(call.subscriber, new Invocation(events, origins, call.guard)));
            }
        } catch (JsonException invalid) {
            String reason = LogText.oneLine("undecodable outbox row: " + invalid.getMessage(), 1000);
            results.add(new CallResult.Ended(Change.fail(reason).withAttempts(first.row.attempts() + 1)));
        } catch (SQLException | RuntimeException | Error ours) {
            results.add(new CallResult.Fault(LogText.describe(ours)));
        }
        while (results.size() < call.deliveries.size()) {
            results.add(CallResult.NOT_TRIED);
        }
        return results;
    }

    /** There may be nobody left to count it after the call. False if the lease is lost. */
    private boolean countAttempt(Delivery suspect, Instant leaseEnd) throws SQLException {
        Change counted = Change.waitUntil(leaseEnd).withAttempts(suspect.row.attempts() + 1);
        return !queue.renew(suspect.lease.token(), List.of(suspect.row.id()), counted)
                .isEmpty();
    }

    /** As many of the rows as fit in memory. It ends before one that cannot be opened, which then comes first. */
    private List<EventEnvelope> open(List<Delivery> batch) throws SQLException {
        List<EventEnvelope> events = new ArrayList<>(batch.size());
        long characters = 0;
        for (int i = 0; i < batch.size() && characters < MAX_BATCH_CHARACTERS; i++) {
            try {
                events.add(open(batch.get(i)));
            } catch (SQLException | JsonException failure) {
                if (i == 0) {
                    throw failure;
                }
                break;
            }
            characters += events.get(i).payload().length();
        }
        return events;
    }

    private EventEnvelope open(Delivery delivery) throws SQLException {
        EventEnvelope event = delivery.envelope;
        if (event == null) {
            event = envelopes.open(delivery.row);
            delivery.envelope = delivery.row.payload() == null ? null : event;
        }
        return event;
    }
}
