package io.outboxee.internal.consume;

import io.outboxee.EventFailed;
import io.outboxee.internal.consume.order.Settled;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.Copy;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.subscription.registry.Registry;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Tells the log and the observer what was written. An error's text stays in its row, as it may quote the payload. */
final class Reporter {
    private static final System.Logger LOG = System.getLogger(Reporter.class.getName());

    final RepeatedLines repeats = new RepeatedLines();

    /** By subscription, how many outbox rows this node has copied for it. */
    final Map<String, Long> copied = new ConcurrentHashMap<>();

    private final EngineObserver observer;
    private final Envelopes envelopes;
    private final Scheduler scheduler;
    private final Environment environment;
    private final boolean keepsFailedRows;
    private final LongAdder publishedWithCopies = new LongAdder();
    private final LongAdder publishedWithoutCopies = new LongAdder();

    Reporter(
            EngineObserver observer,
            Envelopes envelopes,
            Scheduler scheduler,
            Environment environment,
            boolean keepsFailedRows) {
        this.observer = observer;
        this.envelopes = envelopes;
        this.scheduler = scheduler;
        this.environment = environment;
        this.keepsFailedRows = keepsFailedRows;
    }

    void report(List<HeldRow.Ending> endings, Settled settled, Audience audience) {
        if (settled.lost() > 0
                && repeats.admits("had gone to another claim before they were settled", environment.now())) {
            LOG.log(
                    Level.WARNING,
                    settled.lost()
                            + " outbox rows had gone to another claim before this node could settle them, and may"
                            + " be delivered twice. Their leases ran out, in a long call or while the database was out of reach");
        }
        for (HeldRow.Ending ending : endings) {
            try {
                boolean written = settled.wrote(ending.settlement());
                ending.outcomes().forEach(outcome -> report(outcome, written));
                reportRow(ending, written, audience);
            } catch (RuntimeException | Error failure) {
                observerFailed(ending.row().stored, failure);
            }
        }
    }

    double copiedShare() {
        long copied = publishedWithCopies.sum();
        return copied == 0 ? 0 : (double) copied / (double) (copied + publishedWithoutCopies.sum());
    }

    private void report(Outcome outcome, boolean written) {
        Delivery delivery = outcome.delivery();
        String subscription = delivery.subscription.name;
        if (outcome.isPublished() && delivery.hasListeners()) {
            observer.delivered(subscription, delivery.row.stored.eventType());
        } else if (outcome.change().status() == Status.FAILED && written) {
            failed(delivery.row, subscription, outcome.change(), delivery.attempts, outcome.blame());
        } else if (outcome.change().status() == Status.PENDING && outcome.blame() != null) {
            log(Level.WARNING, delivery.row, subscription, outcome.change(), outcome.blame());
            observer.retried(subscription, delivery.row.stored.eventType());
        }
    }

    /** Reports what happened to a row apart from its calls: nobody wanted it, or it failed without a call. */
    private void reportRow(HeldRow.Ending ending, boolean written, Audience audience) {
        HeldRow row = ending.row();
        boolean published = ending.settlement().change().status() == Status.PUBLISHED;
        if (published && row.run.queue.name.equals(Registry.OUTBOX)) {
            (ending.settlement().copies().isEmpty() ? publishedWithoutCopies : publishedWithCopies).increment();
            if (written && !ending.settlement().copies().isEmpty()) {
                ending.settlement().copies().stream()
                        .map(copy -> audience.registry().subscriptionOf(copy.queue()))
                        .distinct()
                        .forEach(subscription -> copied.merge(subscription, 1L, Long::sum));
            }
            if (row.copies.isEmpty()
                    && row.note.done().isEmpty()
                    && row.deliveries.stream().noneMatch(Delivery::hasListeners)) {
                observer.unhandled(row.stored.eventType());
            }
        }
        if (written && row.change.status() == Status.FAILED) {
            failed(row, audience.ownDefault(), row.change, row.stored.attempts(), null);
        }
        for (Copy copy : row.copies) {
            if (written
                    && published
                    && copy.state().status() == Status.FAILED
                    && copy.state().error() != null) {
                failed(row, audience.registry().subscriptionOf(copy.queue()), copy.state(), 0, null);
            }
        }
    }

    private void failed(
            HeldRow row, String subscription, Change change, int earlierAttempts, Outcome.@Nullable Blame blame) {
        log(Level.ERROR, row, subscription, change, blame);
        notice(row.source, row.stored, subscription, earlierAttempts, Objects.requireNonNull(change.error()));
    }

    /** The application's observers may be as slow as a listener, and so run on the subscription's workers. */
    void notice(String queue, StoredRow row, String subscription, int earlierAttempts, String reason) {
        boolean queued = scheduler.addNotice(subscription, () -> {
            try {
                observer.failed(
                        new EventFailed(envelopes.openAnyhow(queue, row, subscription, earlierAttempts), reason));
            } catch (Throwable failure) {
                observerFailed(row, failure);
            }
        });
        if (!queued && repeats.admits("got no EventFailed, as its observers do not return", environment.now())) {
            LOG.log(
                    Level.WARNING,
                    "No EventFailed is fired for the event " + LogText.quote(String.valueOf(row.eventId()))
                            + " in the subscription " + LogText.quote(subscription)
                            + ", as earlier ones have not been taken");
        }
    }

    private void log(Level level, HeldRow row, String subscription, Change change, Outcome.@Nullable Blame blame) {
        String fate = change.status() == Status.PENDING
                ? "will be tried again"
                : keepsFailedRows ? "is FAILED" : "has failed for good, and the provider memory drops it";
        Throwable thrown = blame == null ? null : blame.cause();
        String cause = (change.status() == Status.PENDING ? "will be tried again" : "have failed")
                + " in the subscription " + LogText.quote(subscription)
                + (blame == null ? "" : " at " + LogText.quote(blame.subscriber()))
                + (thrown == null ? "" : ", which threw at " + LogText.thrownAt(thrown));
        if (!repeats.admits(cause, environment.now())) {
            return;
        }
        String message = "Outbox " + describe(row, subscription) + " " + fate
                + (blame == null
                        ? ""
                        : " after attempt " + change.attempts() + " at " + LogText.quote(blame.subscriber()))
                + (keepsFailedRows ? "; its error_message has the reason" : "");
        if (thrown == null) {
            LOG.log(level, message);
        } else {
            LOG.log(level, message, LogText.withoutMessages(thrown));
        }
    }

    // A copy's id means nothing to an operator.
    private String describe(HeldRow row, String subscription) {
        String event = "event " + LogText.quote(String.valueOf(row.stored.eventId())) + " ("
                + LogText.quote(row.stored.eventType()) + ")";
        boolean isCopy = row.run.isShared() || !row.run.queue.name.equals(Registry.OUTBOX);
        return isCopy
                ? event + " in the subscription " + LogText.quote(subscription)
                : keepsFailedRows ? row.stored.toString() : event;
    }

    void takenByLaraFly(int rows) {
        if (repeats.admits("were acknowledged by LaraFly's workers, in batches", environment.now())) {
            LOG.log(
                    Level.ERROR,
                    "LaraFly's workers have acknowledged " + rows
                            + " events that Java listeners want. Those are now FAILED."
                            + " Stop its consumers and relays on this table, and then replay them");
        }
    }

    private void observerFailed(StoredRow row, Throwable failure) {
        if (repeats.admits("could not be told to the observers", environment.now())) {
            LOG.log(
                    Level.WARNING,
                    "Could not tell the observers about outbox " + row,
                    LogText.withoutMessages(failure));
        }
    }
}
