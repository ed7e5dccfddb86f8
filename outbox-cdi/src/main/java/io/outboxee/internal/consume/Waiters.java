package io.outboxee.internal.consume;

import io.outboxee.internal.config.SubscriptionConfig;
import io.outboxee.internal.consume.order.ScheduledEvents;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.RowRef;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.store.RowTable;
import io.outboxee.internal.store.Store;
import io.outboxee.internal.subscription.Progress;
import io.outboxee.internal.subscription.registry.RegisteredListener;
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The threads that wait until a subscription has finished an event or a key. They hold no connection: one task reads the
 * {@link Progress} for all of them, when one arrives, when this node has settled a row of theirs, and at short intervals for
 * the work of other nodes.
 *
 * <p>A listener's commit comes before its outcome is written, by as much as the slowest subscription takes. So this also
 * knows the rows that a subscription has finished on this node and that are not written yet.
 */
public final class Waiters {
    private static final Duration INTERVAL = Duration.ofMillis(50);

    private final Store store;
    private final SubscriptionConfig config;
    private final Tasks tasks;
    private final Task task;

    /** By the event id or key that they wait for. */
    private final Map<String, List<Waiter>> waiting = new ConcurrentHashMap<>();

    /** For each row whose outcome is not written yet, the subscriptions that have finished it. */
    private final Map<RowRef, Queue<String>> unwritten = new ConcurrentHashMap<>();

    private final AtomicBoolean hasNews = new AtomicBoolean();
    private Delay untilFullRead = Delay.NONE;
    private volatile boolean closed;

    Waiters(Store store, SubscriptionConfig config, Tasks tasks) {
        this.store = store;
        this.config = config;
        this.tasks = tasks;
        task = tasks.add("reading what is awaited", this::round)
                .every(() -> waiting.isEmpty() ? Optional.empty() : Optional.of(INTERVAL));
    }

    /** Blocks until the answer or the time-out. With no time at all, it reads once. */
    public boolean await(Awaited awaited, Duration timeout) {
        Waiter waiter = new Waiter(awaited, tasks.now());
        try {
            if (timeout.isNegative() || timeout.isZero()) {
                // An outcome that is written during the only read would be neither in what was read nor unwritten.
                waiter.finishedBeforeRead = unwritten.keySet().stream()
                        .filter(row -> isFinishedButUnwritten(row, awaited.subscription()))
                        .collect(Collectors.toSet());
                read(List.of(waiter));
            } else {
                enter(waiter);
            }
            waiter.answer.get(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
            return true;
        } catch (TimeoutException late) {
            SQLException unread = waiter.readFailure;
            if (unread != null) {
                throw new IllegalStateException(awaited.cannotBe("the outbox could not be read"), unread);
            }
            return false;
        } catch (ExecutionException hopeless) {
            throw new IllegalStateException(
                    Objects.requireNonNull(hopeless.getCause()).getMessage(), hopeless.getCause());
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(awaited.cannotBe("the thread was interrupted"), interrupted);
        } finally {
            waiter.answer.cancel(false);
        }
    }

    /** The same without a thread or a time-out. Cancel the result to stop waiting. */
    public Future<?> watch(Awaited awaited) {
        Waiter waiter = new Waiter(awaited, tasks.now());
        enter(waiter);
        return waiter.answer;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The waiter's own future carries the outcome.
    private void enter(Waiter waiter) {
        String name = waiter.awaited.name();
        waiting.merge(
                name,
                List.of(waiter),
                (known, added) -> Stream.concat(known.stream(), added.stream()).toList());
        waiter.answer.whenComplete((unused, failure) -> waiting.computeIfPresent(name, (same, known) -> {
            List<Waiter> others =
                    known.stream().filter(each -> !each.equals(waiter)).toList();
            return others.isEmpty() ? null : others;
        }));
        if (closed) {
            close();
        }
        task.request();
    }

    /** Takes an outcome before it is written. It is called under the scheduler's lock, so {@link #startIfDue} must follow. */
    void decided(Outcome outcome) {
        HeldRow row = outcome.delivery().row;
        // A row is also published when it was only copied, for the subscription or for one of its listeners.
        String subscription = outcome.delivery().subscription.name;
        boolean leavesCopy = !row.copies.isEmpty()
                && row.copies.stream()
                        .anyMatch(copy ->
                                copy.queue().equals(subscription) || RegisteredListener.isOwnQueue(copy.queue()));
        if (outcome.isPublished() && !leavesCopy && row.id != HeldRow.NOT_INSERTED) {
            unwritten
                    .computeIfAbsent(row.ref(), unused -> new ConcurrentLinkedQueue<>())
                    .add(subscription);
            forWaitersOf(row.stored, Waiter::checkUnwritten);
        }
    }

    void written(List<HeldRow.Ending> endings) {
        for (HeldRow.Ending ending : endings) {
            unwritten.remove(ending.row().ref());
            forWaitersOf(ending.row().stored, Waiter::readAgain);
        }
    }

    private boolean isFinishedButUnwritten(RowRef row, String subscription) {
        Queue<String> finishedBy = unwritten.get(row);
        return finishedBy != null && finishedBy.contains(subscription);
    }

    private void forWaitersOf(StoredRow row, Consumer<Waiter> action) {
        if (!waiting.isEmpty()) {
            Stream.of(row.eventId(), row.key())
                    .filter(Objects::nonNull)
                    .forEach(name -> waiting.getOrDefault(name, List.of()).forEach(action));
        }
    }

    void startIfDue() {
        if (hasNews.get() && hasNews.getAndSet(false)) {
            task.request();
        }
    }

    /** Ends every wait, and those that begin later. */
    void close() {
        closed = true;
        all().forEach(waiter -> waiter.fail("the application is stopping"));
    }

    private List<Waiter> all() {
        return waiting.values().stream().flatMap(List::stream).toList();
    }

    private void round() {
        boolean full = untilFullRead.isOver(tasks.now());
        if (full) {
            untilFullRead = Delay.of(tasks.now(), INTERVAL);
        }
        read(all().stream()
                .filter(waiter -> waiter.isStale.getAndSet(false) || full)
                .toList());
    }

    private void read(List<Waiter> waiters) {
        try {
            limitKeys(waiters.stream()
                    .filter(waiter -> waiter.awaited.isKey() && waiter.lastId == Waiter.UNLIMITED)
                    .toList());
            for (Map.Entry<String, List<Waiter>> each : waiters.stream()
                    .collect(Collectors.groupingBy(waiter -> waiter.awaited.subscription()))
                    .entrySet()) {
                Progress progress = store.table(Registry.OUTBOX)
                        .inTransaction(rows -> Progress.read(
                                rows,
                                each.getKey(),
                                names(each.getValue(), false),
                                names(each.getValue(), true),
                                config::blocksOnFailure));
                each.getValue().forEach(waiter -> waiter.take(progress));
            }
        } catch (SQLException failure) {
            // The next round may succeed. If none does, the waiter's caller is told at its time-out.
            waiters.forEach(waiter -> waiter.readFailure = failure);
        }
    }

    private static Set<String> names(List<Waiter> waiters, boolean keys) {
        return waiters.stream()
                .map(waiter -> waiter.awaited)
                .filter(awaited -> awaited.isKey() == keys)
                .map(Awaited::name)
                .collect(Collectors.toSet());
    }

    /**
     * Fixes the last event that a key's waiter waits for, or a busy key would never be finished. That is only possible once
     * the key column shows all of them, which a scheduled event and a row of LaraFly's lack until a claim has met them.
     */
    private void limitKeys(List<Waiter> waiters) throws SQLException {
        if (waiters.isEmpty()) {
            return;
        }
        RowTable outbox = store.table(Registry.OUTBOX);
        BiPredicate<String, Instant> placed = outbox.inTransaction(rows -> ScheduledEvents.placed(rows, tasks.now()));
        long lastId = store.subscriptions().lastOutboxId();
        boolean adopted = outbox.inTransaction(rows -> rows.adoptedUpTo(lastId)).isPresent();
        for (Waiter waiter : waiters) {
            if (adopted && placed.test(waiter.awaited.name(), waiter.since)) {
                waiter.lastId = lastId;
            }
        }
    }

    /**
     * What a thread waits for.
     *
     * @param name a key, or else an event id
     */
    public record Awaited(String subscription, String name, boolean isKey) {
        public String cannotBe(String reason) {
            return (isKey ? "The key " : "The event ") + LogText.quote(name) + " cannot be awaited in the subscription "
                    + LogText.quote(subscription) + ": " + reason;
        }
    }

    private final class Waiter {
        static final long UNLIMITED = Long.MAX_VALUE;

        final Awaited awaited;
        final Instant since;
        final CompletableFuture<Boolean> answer = new CompletableFuture<>();
        final AtomicBoolean isStale = new AtomicBoolean(true);
        volatile long lastId = UNLIMITED;
        volatile @Nullable SQLException readFailure;
        Set<RowRef> finishedBeforeRead = Set.of();

        /** The rows that are left to finish. Null while there may be others. */
        private @Nullable Set<RowRef> left;

        Waiter(Awaited awaited, Instant since) {
            this.awaited = awaited;
            this.since = since;
        }

        synchronized void take(Progress progress) {
            readFailure = null;
            Progress.Remaining remaining =
                    awaited.isKey() ? progress.ofKey(awaited.name(), lastId) : progress.ofEvent(awaited.name());
            if (remaining.failure() != null) {
                fail(remaining.failure() + ". Replay or discard it");
            }
            boolean areAll = remaining.areAll() && !(awaited.isKey() && lastId == UNLIMITED);
            left = areAll ? new HashSet<>(remaining.rows()) : null;
            answerIfFinished();
        }

        synchronized void checkUnwritten() {
            if (!answerIfFinished()) {
                readAgain();
            }
        }

        private boolean answerIfFinished() {
            if (left != null) {
                left.removeIf(
                        row -> finishedBeforeRead.contains(row) || isFinishedButUnwritten(row, awaited.subscription()));
            }
            return left != null && left.isEmpty() && answer.complete(true);
        }

        void readAgain() {
            isStale.set(true);
            hasNews.set(true);
        }

        void fail(String reason) {
            answer.completeExceptionally(new IllegalStateException(awaited.cannotBe(reason)));
        }
    }
}
