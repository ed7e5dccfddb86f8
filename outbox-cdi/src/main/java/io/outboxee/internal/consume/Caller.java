package io.outboxee.internal.consume;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.Change;
import io.outboxee.internal.store.Store;
import jakarta.json.JsonException;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes one call on a worker's thread: it decodes the rows and hands the events to the subscriber. */
final class Caller {
    private static final int MAX_BATCH_CHARACTERS = 8 << 20;

    private final Store store;
    private final Envelopes envelopes;
    private final Clock clock;

    Caller(Store store, Envelopes envelopes, Clock clock) {
        this.clock = clock;
        this.store = store;
        this.envelopes = envelopes;
    }

    /** One result for each of the call's rows. It does not throw. */
    List<CallResult> call(Call call) {
        if (call.subscriber == null) {
            Objects.requireNonNull(call.notice).run();
            return List.of();
        }
        List<CallResult> results = new ArrayList<>(call.deliveries.size());
        Delivery first = call.deliveries.get(0);
        try {
            if (call.countsAhead && !countAttempt(first, call.started)) {
                results.add(new CallResult.Ended(Change.HAND_BACK));
            } else {
                List<EventEnvelope> events = open(call.deliveries);
                List<Invocation.Origin> origins = call.deliveries.subList(0, events.size()).stream()
                        .map(Delivery::origin)
                        .toList();
                results.addAll(call.subscriber.deliver(new Invocation(events, origins, call.guard)));
            }
        } catch (JsonException invalid) {
            String reason = LogText.oneLine("undecodable outbox row: " + invalid.getMessage(), 1000);
            results.add(new CallResult.Ended(Change.fail(reason).withAttempts(first.attempts + 1)));
        } catch (SQLException | RuntimeException | Error ours) {
            results.add(new CallResult.Fault(LogText.describe(ours)));
        }
        while (results.size() < call.deliveries.size()) {
            results.add(CallResult.NOT_TRIED);
        }
        return results;
    }

    /**
     * Stores the attempt before the call, so that an event which crashes the process still runs out of attempts.
     * Returns false if the lease is lost or nearly over.
     */
    private boolean countAttempt(Delivery delivery, Instant callStarted) throws SQLException {
        HeldRow row = delivery.row;
        // This writes a full new lease. Writing the claim's original expiry could undo a renewal made since.
        Duration lease = delivery.subscription.settings.lease();
        Change counted = Change.waitUntil(callStarted.plus(lease)).withAttempts(delivery.attempts + 1);
        Set<Long> held = store.table(row.run.queue.name)
                .inTransaction(rows -> rows.renew(row.lease.token(), List.of(row.id), counted));
        // If the write itself was held up, it may have undone a renewal all the same, and little of its lease is left.
        return !held.isEmpty() && clock.instant().isBefore(callStarted.plus(lease.dividedBy(2)));
    }

    /**
     * Decodes as many rows as fit in memory. It stops before a row that cannot be decoded, which then comes first in a
     * later call and fails alone.
     */
    private List<EventEnvelope> open(List<Delivery> batch) throws SQLException {
        List<EventEnvelope> events = new ArrayList<>(batch.size());
        Map<HeldRow, String> large = largePayloads(batch);
        long characters = 0;
        for (int i = 0; i < batch.size() && characters < MAX_BATCH_CHARACTERS; i++) {
            try {
                events.add(open(batch.get(i), large.get(batch.get(i).row)));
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

    /**
     * Reads in one query the payloads that did not come with their rows, for the rows of the first one's table. Those above
     * their share of the memory are left out, and are read one by one while there is room.
     */
    private Map<HeldRow, String> largePayloads(List<Delivery> batch) throws SQLException {
        String source = batch.get(0).row.source;
        List<HeldRow> wanted = batch.stream()
                .map(delivery -> delivery.row)
                .filter(row -> row.stored.payload() == null && row.source.equals(source))
                .toList();
        Map<HeldRow, String> payloads = new HashMap<>();
        if (wanted.size() > 1) {
            List<Long> ids = wanted.stream().map(row -> row.stored.id()).toList();
            Map<Long, String> byId =
                    store.table(source).inTransaction(rows -> rows.payloads(ids, MAX_BATCH_CHARACTERS / ids.size()));
            wanted.forEach(row -> payloads.computeIfAbsent(row, unused -> byId.get(row.stored.id())));
        }
        return payloads;
    }

    private EventEnvelope open(Delivery delivery, @Nullable String payload) throws SQLException {
        HeldRow row = delivery.row;
        EventEnvelope event = row.envelope;
        if (event == null) {
            event = envelopes.open(row.source, row.stored, payload, delivery.subscription.name, delivery.attempts);
            row.envelope = row.stored.payload() == null ? null : event;
            return event;
        }
        return envelopes.forAnother(event, delivery.subscription.name, delivery.attempts);
    }
}
