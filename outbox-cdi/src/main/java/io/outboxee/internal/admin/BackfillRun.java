package io.outboxee.internal.admin;

import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.Copy;
import io.outboxee.internal.row.EventIds;
import io.outboxee.internal.row.RowJson;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.store.Store;
import io.outboxee.internal.subscription.Backfills;
import io.outboxee.internal.subscription.Rebuilds;
import io.outboxee.internal.subscription.StillUnderWay;
import io.outboxee.internal.subscription.registry.Past;
import io.outboxee.internal.write.inbox.Admission;
import io.outboxee.internal.write.inbox.Identity;
import io.outboxee.internal.write.inbox.Sighting;
import jakarta.json.JsonException;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Takes the steps of a backfill or a rebuild on its caller's thread, until nothing is under way. */
final class BackfillRun {

    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

    /** The subscription is held meanwhile, so it rests only for long enough to let SQLite's other writers in. */
    private static final int WORK_PER_REST = 20;

    private final String name;
    private final Rebuilds rebuilds;
    private final Clock clock;
    private final Instant began;
    private final long beganNanos = System.nanoTime();
    private long copied;
    private long skipped;

    BackfillRun(String name, Rebuilds rebuilds, Clock clock) {
        this.name = name;
        this.rebuilds = rebuilds;
        this.clock = clock;
        began = clock.instant();
    }

    /** Returns what this caller's steps have queued so far. */
    SubscriptionAdmin.Backfilled finishBackfill(Store store) throws SQLException {
        finish(store, true);
        return new SubscriptionAdmin.Backfilled(copied - skipped, skipped);
    }

    /** Returns what the rebuild has queued in all stores, also where other nodes took some of its steps. */
    SubscriptionAdmin.Backfilled finishRebuild() throws SQLException {
        long queued = 0;
        for (Store store : rebuilds.stores()) {
            finish(store, false);
            long here = store.subscriptions()
                    .registry()
                    .find(name)
                    .map(state -> state.past().queued())
                    .orElse(0L);
            if (here == Past.GIVEN_UP) {
                throw new IllegalStateException("The rebuild of the subscription " + LogText.quote(name)
                        + " was given up, and nothing was cleared");
            }
            queued += here;
        }
        return new SubscriptionAdmin.Backfilled(queued, 0);
    }

    private void finish(Store store, boolean countSkipped) throws SQLException {
        Backfills backfills = new Backfills(store);
        long lastMoved = System.nanoTime();
        while (true) {
            long stepBegan = System.nanoTime();
            Backfills.Step step = backfills.step(name, clock.instant()).orElse(null);
            if (step == null) {
                return;
            }
            if (!step.mustWait() || rebuilds.prepare(name, this::now)) {
                copied += step.copied().size();
                skipped += countSkipped ? knownToAllListeners(step.copied()) : 0;
                lastMoved = System.nanoTime();
                Throttle.rest(Math.min((lastMoved - stepBegan) / WORK_PER_REST, POLL_INTERVAL.toNanos()));
            } else if (System.nanoTime() - lastMoved < LONGEST_WAIT.toNanos()) {
                Throttle.rest(POLL_INTERVAL.toNanos());
            } else {
                throw new StillUnderWay(
                        "Calls, or another node's @OnRebuild method, have not ended in " + LONGEST_WAIT.toMinutes()
                                + " minutes",
                        name,
                        null);
            }
        }
    }

    /** The time goes on during the waits even if the clock does not, as in the test kit. */
    private Instant now() {
        return Collections.max(List.of(clock.instant(), began.plusNanos(System.nanoTime() - beganNanos)))
                .truncatedTo(ChronoUnit.MILLIS);
    }

    /** Counts the events that each of their listeners has in its inbox, on whichever connection that is. */
    private long knownToAllListeners(Map<StoredRow, Copy> copies) throws SQLException {
        Map<Sighting, List<String>> events = new HashMap<>();
        copies.forEach((row, copy) -> events.put(sightingOf(row), copy.note().madeFor()));
        for (String listener :
                events.values().stream().flatMap(List::stream).distinct().toList()) {
            Set<Sighting> unknown = new HashSet<>(events.keySet());
            unknown.removeIf(event -> !events.getOrDefault(event, List.of()).contains(listener));
            for (Store store : rebuilds.stores()) {
                if (!unknown.isEmpty()) {
                    unknown.removeIf(Admission.knownFrom(store.readInbox(listener, Admission.keysOf(unknown))));
                }
            }
            events.keySet().removeAll(unknown);
        }
        return events.size();
    }

    // The payload plays no part: an event with a known identity and another payload fails, and is no call either.
    private static Sighting sightingOf(StoredRow row) {
        String eventId = EventIds.of(row, Objects.requireNonNullElse(row.payload(), "{}"));
        try {
            return new Sighting(
                    eventId, Identity.of(row.eventType(), eventId, RowJson.scalars(row.headers()), "{}"), row.id());
        } catch (JsonException undecodable) {
            return new Sighting(eventId, null, row.id());
        }
    }
}
