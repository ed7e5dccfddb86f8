package io.outboxee.internal.consume;

import io.outboxee.internal.config.EngineSettings;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.InboundMarks;
import io.outboxee.internal.row.RowJson;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.StoredRow;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;

/** Decides what becomes of a row: published, tried again and when, or failed. */
final class RetryPolicy {
    static final Duration WAIT_AFTER_FAULT = Duration.ofSeconds(2);

    static final Duration LONGEST_WAIT_FOR_BROKER = Duration.ofSeconds(8);

    private static final Duration PATIENCE_FOR_MISSING = Duration.ofHours(1);
    private static final Duration SHORTEST_WAIT_FOR_MISSING = Duration.ofMillis(250);
    private static final Duration LONGEST_WAIT_FOR_MISSING = Duration.ofSeconds(30);
    private static final Duration WAIT_FOR_ITS_TURN = Duration.ofSeconds(1);
    private static final long SHORTEST_WAIT_FOR_BROKER_MILLIS = 256;
    private static final int MAX_ERROR = 8000;

    private final EngineSettings settings;
    private final RandomGenerator random;

    RetryPolicy(EngineSettings settings, RandomGenerator random) {
        this.settings = settings;
        this.random = random;
    }

    /**
     * Postpones or fails a row that this node must not deliver; empty if it may. During a rolling deployment, another
     * node may be able to deliver a postponed row.
     */
    Optional<Change> refusal(StoredRow row, DeliveryNote note, Distribution distribution, boolean shared, Instant now) {
        if (note.isFromLaterRelease()) {
            return Optional.of(Change.waitUntil(now.plus(jittered(LONGEST_WAIT_FOR_MISSING))));
        }
        if (!distribution.missing.isEmpty() && note.listened()) {
            return Optional.of(awaitMissing(distribution.missing, note, now));
        }
        if (!distribution.missing.isEmpty() || distribution.mustWait) {
            return Optional.of(Change.waitUntil(now.plus(jittered(WAIT_FOR_ITS_TURN))));
        }
        if ((shared || distribution.offers.isEmpty()) && InboundMarks.isUnreadable(row)) {
            return Optional.of(Change.fail(errorOf(List.of(
                    RowJson.scalars(row.headers()).getOrDefault(InboundMarks.UNREADABLE, "unreadable message")))));
        }
        if (row.takenOver() && row.attempts() >= settings.maxAttempts() && !distribution.offers.isEmpty()) {
            return Optional.of(Change.fail("its worker died or outlived the lease while delivering it, and its "
                    + row.attempts() + " attempts are spent"));
        }
        return Optional.empty();
    }

    /** An older event waits longer for a broker, so that a large backlog is not sent again and again. */
    static Duration waitForBroker(StoredRow row, Instant now) {
        long quarterOfAge = Duration.between(row.storedAt(), now).toMillis() / 4;
        // The wait is rounded to a power of two, because rows with the same due time are written by one statement.
        return Duration.ofMillis(Math.min(
                LONGEST_WAIT_FOR_BROKER.toMillis(),
                Long.highestOneBit(Math.max(SHORTEST_WAIT_FOR_BROKER_MILLIS, quarterOfAge))));
    }

    private Change awaitMissing(List<String> missing, DeliveryNote note, Instant now) {
        Instant since = note.missingSince() == null ? now : note.missingSince();
        Duration waited = Duration.between(since, now);
        if (waited.compareTo(PATIENCE_FOR_MISSING) >= 0) {
            return Change.fail("for an hour, no node that claimed this row had " + String.join(" and ", missing))
                    .withNote(note.withMissingSince(null));
        }
        long wait = Math.max(
                SHORTEST_WAIT_FOR_MISSING.toMillis(),
                Math.min(waited.toMillis() / 10, LONGEST_WAIT_FOR_MISSING.toMillis()));
        return Change.waitUntil(now.plus(jittered(Duration.ofMillis(wait)))).withNote(note.withMissingSince(since));
    }

    /** Decides a delivery's outcome. Subscribers that were not called are still owed the event, and cost no attempt. */
    Outcome conclude(Delivery delivery, Instant now) {
        int attempts = delivery.attempts;
        if (delivery.end().isPresent()) {
            Change end = delivery.end().get();
            // The note says whose failure it is, so that a subscription which is added later does not inherit it.
            boolean namesNobody = end.status() == Status.FAILED && end.note() == null && delivery.hasListeners();
            return Outcome.of(delivery, namesNobody ? end.withNote(delivery.note()) : end);
        }
        if (delivery.hasReachedAll()) {
            // A row that was taken over had an attempt counted before the call, which is taken back.
            return Outcome.of(
                    delivery, delivery.isTakenOver() ? Change.PUBLISH.withAttempts(attempts) : Change.PUBLISH);
        }
        DeliveryNote note = delivery.note();
        Map<String, CallResult> setbacks = delivery.setbacks();
        Map<String, CallResult.Failed> failures = new LinkedHashMap<>();
        List<String> faults = new ArrayList<>();
        setbacks.forEach((id, result) -> {
            if (result instanceof CallResult.Failed failed) {
                failures.put(id, failed);
            } else if (result instanceof CallResult.Fault fault) {
                faults.add(id + ": " + fault.reason());
            } else if (result instanceof CallResult.Later later) {
                faults.add(id + ": " + later.reason());
            }
        });
        Optional<Instant> asked = setbacks.values().stream()
                .flatMap(result -> waitAskedBy(result, delivery.row.stored, now).stream())
                .map(now::plus)
                .max(Comparator.naturalOrder());
        // If no listener failed, the row was handed back between two listeners, and may be claimed again at once.
        Change free = (setbacks.isEmpty()
                        ? Change.HAND_BACK
                        : Change.waitUntil(asked.orElseGet(() -> now.plus(jittered(WAIT_AFTER_FAULT)))))
                .withAttempts(attempts)
                .withNote(note);
        if (failures.isEmpty()) {
            return Outcome.of(delivery, faults.isEmpty() ? free : free.withError(errorOf(faults)));
        }
        return spendAttempt(
                delivery,
                failures,
                free,
                Collections.max(List.of(asked.orElse(Instant.MIN), retryAt(attempts + 1, now))));
    }

    private static Optional<Duration> waitAskedBy(CallResult result, StoredRow row, Instant now) {
        if (result instanceof CallResult.Later later) {
            return Optional.of(later.delay());
        }
        return result instanceof CallResult.Unavailable || result instanceof CallResult.Deferred
                ? Optional.of(waitForBroker(row, now))
                : Optional.empty();
    }

    private Outcome spendAttempt(
            Delivery delivery, Map<String, CallResult.Failed> failures, Change free, Instant retryAt) {
        int attempts = delivery.attempts + 1;
        String error = errorOf(failures.entrySet().stream()
                .map(each -> each.getKey() + ": " + each.getValue().reason())
                .toList());
        boolean permanent = failures.values().stream().anyMatch(CallResult.Failed::isPermanent);
        Map.Entry<String, CallResult.Failed> first =
                failures.entrySet().iterator().next();
        Throwable thrown = first.getValue().cause();
        DeliveryNote note = delivery.note().withThrownAt(thrown == null ? null : LogText.thrownAt(thrown));
        if (failures.values().stream().anyMatch(failed -> failed.cause() instanceof AmbiguousEvent)) {
            note = note.withAmbiguous(true);
        }
        Change spent = permanent || attempts >= settings.maxAttempts()
                ? new Change(Status.FAILED, attempts, error, note, null)
                : new Change(Status.PENDING, attempts, error, note, retryAt);
        return new Outcome(
                delivery,
                spent,
                new Outcome.Blame(first.getKey(), first.getValue().cause(), permanent ? null : free.withError(error)));
    }

    // An immediate retry is due rather than fresh, so that it shares the claim with new rows and cannot starve them.
    private Instant retryAt(int failures, Instant now) {
        Duration delay = failures <= 1
                ? Duration.ZERO
                : jittered(new Backoff(settings.backoff(), settings.maxBackoff()).delay(failures - 1));
        return delay.isZero() ? now.minusMillis(1) : now.plus(delay);
    }

    /** Up to a fifth shorter, so that what failed together does not come back together. */
    private Duration jittered(Duration delay) {
        return Duration.ofMillis(Math.round(delay.toMillis() * (1 - random.nextDouble() / 5)));
    }

    private static String errorOf(List<String> reasons) {
        return LogText.oneLine(String.join(" | ", reasons), MAX_ERROR);
    }
}
