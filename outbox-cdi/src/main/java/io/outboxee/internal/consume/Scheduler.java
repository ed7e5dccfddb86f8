package io.outboxee.internal.consume;

import io.outboxee.internal.config.SubscriptionConfig;
import io.outboxee.internal.consume.order.Claim;
import io.outboxee.internal.consume.order.CopiesAhead;
import io.outboxee.internal.consume.order.Settled;
import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.Copy;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.store.ClaimRange;
import io.outboxee.internal.store.ClaimRequest;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.internal.subscription.registry.SubscriptionState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Decides what this node does next with one store. Claims come in, calls and writes go out, and no method blocks or touches
 * the database, so a test can play any interleaving. This object's lock guards all of the state behind it.
 *
 * <p>An outbox row is leased once, and offered to every subscription that wants it. Each either finishes the event
 * under that lease, or gets a copy (a row of the deliveries table) in the transaction that marks the row published. It
 * gets a copy when its call fails, or when the row has been held for {@link Pace#ROW_TIME}. A call that is still
 * running then continues: its copy is inserted already leased to this node, and the call's result settles the copy.
 */
final class Scheduler {

    private final String node;
    private final SubscriptionConfig config;
    private final RandomGenerator random;
    private final Pace pace;
    private final RetryPolicy sharedPolicy;
    private final StuckRows waitingForNodes;
    private final Map<String, SubscriptionScheduler> subscriptions = new TreeMap<>();
    private final Map<String, HeldQueue> queues = new TreeMap<>();
    private final Consumer<Outcome> watcher;
    private final HeldQueue outbox;
    private Audience audience;
    private long tokens;
    private boolean closed;
    private boolean suspended;

    /** The node's name begins each of its tokens. The watcher is given each outcome at once, and must not block. */
    Scheduler(
            String node,
            SubscriptionConfig config,
            Audience audience,
            RandomGenerator random,
            Consumer<Outcome> watcher) {
        this.watcher = watcher;
        this.node = node;
        this.config = config;
        this.audience = audience;
        this.random = random;
        pace = new Pace(config.defaults());
        sharedPolicy = new RetryPolicy(config.defaults(), random);
        waitingForNodes = new StuckRows(config.defaults().pollInterval());
        outbox = queue(Registry.OUTBOX);
    }

    /** Follows the registry: which queues are claimed, which subscriptions are held, and whether the outbox is shared. */
    synchronized void follow(Audience latest, Instant now) {
        audience = latest;
        queues.values().forEach(this::assign);
        subscriptions.values().forEach(each -> assign(each, now));
        if (outbox.subscription == null && outbox.undecided().anyMatch(row -> !row.run.isShared())) {
            shareLeasedRows(now);
        }
    }

    private void assign(HeldQueue queue) {
        queue.subscription =
                audience.subscriptionOf(queue.name).map(this::subscription).orElse(null);
        queue.settings = queue.subscription == null ? config.defaults() : queue.subscription.settings;
        queue.mayClaim = audience.rulesFor(queue.name).mayClaim();
    }

    private void assign(SubscriptionScheduler subscription, Instant now) {
        if (suspended) {
            subscription.halt(now);
        } else if (closed
                || audience.registry()
                        .find(subscription.name)
                        .filter(SubscriptionState::isHeld)
                        .isPresent()) {
            subscription.pause(now);
        } else {
            subscription.resume();
        }
    }

    private HeldQueue queue(String name) {
        HeldQueue queue = queues.get(name);
        if (queue == null) {
            queue = new HeldQueue(name, config.defaults(), watcher);
            queues.put(name, queue);
            assign(queue);
        }
        return queue;
    }

    private SubscriptionScheduler subscription(String name) {
        SubscriptionScheduler subscription = subscriptions.get(name);
        if (subscription == null) {
            subscription = new SubscriptionScheduler(node, name, config.of(name), random);
            subscriptions.put(name, subscription);
            // It has no events yet, so the time plays no part.
            assign(subscription, Instant.EPOCH);
        }
        return subscription;
    }

    /** What can be started for a queue now. */
    synchronized Due due(String name, Instant now) {
        HeldQueue queue = queue(name);
        SubscriptionScheduler owner = queue.subscription;
        return new Due(
                queue.decided.isDue(queue.settings.batchSize(), now),
                hasRoom(queue, now),
                queue.hasRunsToContinue(),
                queue.runsDry(owner == null ? pace.claimLimit() : queue.claimSize.limit(queue.settings)),
                owner != null && owner.permits.isExchangeDue(owner.pool, now));
    }

    /** What the queue's subscription has to settle with its rate limit. {@link #exchanged} must follow. */
    synchronized Optional<Permits.Exchange> beginExchange(String name, Instant now) {
        return Optional.ofNullable(queue(name).subscription)
                .flatMap(owner -> owner.permits.beginExchange(owner.name, owner.pool, now));
    }

    /** Takes the ledger as the exchange has left it, or null if that failed. */
    synchronized void exchanged(Permits.Exchange exchange, @Nullable PermitLedger ledger, Instant now) {
        subscription(exchange.subscription()).permits.exchanged(exchange, ledger, now);
    }

    /** The subscriptions that wait for their rate limits, each with the time by which it needs another tick. */
    synchronized Map<String, Instant> waitingForRateLimits(Instant now) {
        Map<String, Instant> waiting = new TreeMap<>();
        subscriptions.forEach((name, each) -> each.permits
                .awaitedAt(each.pool, now)
                .map(time -> Collections.min(
                        List.of(time, now.plus(each.settings.lease().dividedBy(2)))))
                .ifPresent(time -> waiting.put(name, time)));
        return waiting;
    }

    /** Rows behind a call in progress do not count as waiting, so that a slow key cannot stop the claims. */
    private boolean hasRoom(HeldQueue queue, Instant now) {
        if (closed || suspended || !queue.mayClaim || queue.room() <= 0) {
            return false;
        }
        return queue.subscription == null
                ? queue.undecidedRows() <= pace.lowWater()
                : queue.subscription.takesRows(now)
                        && queue.waitingForWorkers <= queue.claimSize.lowWater(queue.settings);
    }

    /** What the next claim asks for, if there is room for one. {@link #claimed} or {@link #claimEnded} must follow. */
    synchronized Optional<ClaimRequest> beginClaim(String name, int window, Supplier<ClaimRange> range, Instant now) {
        HeldQueue queue = queue(name);
        if (!hasRoom(queue, now)) {
            return Optional.empty();
        }
        String token = nextToken();
        int limit = queue.subscription == null
                ? pace.claimLimit()
                : queue.claimSize.next(queue.settings, queue.everDecided(), queue.room(), now);
        // With an odd limit, the extra row goes to due and fresh rows in turn. Otherwise claims of one row would starve
        // one kind.
        queue.favoursDueRows = !queue.favoursDueRows;
        int dueShare = (limit + (queue.favoursDueRows ? 1 : 0)) / 2;
        return Optional.of(new ClaimRequest(
                token,
                limit,
                dueShare,
                Math.max(limit, window),
                now,
                now.plus(queue.settings.lease()),
                range.get(),
                queue.takeRunsToContinue()));
    }

    private String nextToken() {
        return node + ":" + ++tokens;
    }

    /**
     * Takes a claim's rows.
     *
     * @param readers the audience according to the registry that this claim read
     */
    synchronized void claimed(String name, ClaimRequest request, Claim claim, Audience readers, Instant now) {
        HeldQueue queue = queue(name);

        queue.decided.claimed(claim.more(), claim.waitsForBusyKeys());
        if (!claim.rows().isEmpty()) {
            Optional<String> owner = readers.subscriptionOf(name);
            Collection<List<StoredRow>> runs = claim.runs();
            Predicate<String> takesWork = owner.isPresent()
                    ? owner.get()::equals
                    : chooseSubscriptions(claim, runs.size(), readers, now)::contains;
            Intake intake = new Intake(
                    queue,
                    new Lease(request.token(), request.until()),
                    readers,
                    claim.ahead(),
                    takesWork,
                    waitingForNodes,
                    now);
            runs.forEach(run -> owner.ifPresentOrElse(
                    sole -> intake.admit(run, subscription(sole)),
                    () -> intake.admitShared(run, sharedPolicy, this::subscription)));
        }
        claimEnded(name, request, now);
    }

    synchronized void claimEnded(String name, ClaimRequest request, Instant now) {

        queue(name).continued(request.finished().keySet(), now);
    }

    private Set<String> chooseSubscriptions(Claim claim, int runs, Audience readers, Instant now) {
        Map<String, Integer> counts = new HashMap<>();
        claim.rows()
                .forEach(row -> readers.sharesOfOutboxRow(row, DeliveryNote.parse(row.delivery()))
                        .forEach(share -> counts.merge(share.subscription(), 1, Integer::sum)));
        Map<SubscriptionScheduler, Integer> wanted = new HashMap<>();
        for (String name : readers.registry().names()) {
            if (readers.rulesFor(name).mayClaim() && subscription(name).takesSharedRows(now)) {
                wanted.put(subscription(name), counts.getOrDefault(name, 0));
            }
        }
        return pace.choose(wanted, claim.rows().size(), runs, claim.more() || claim.waitsForBusyKeys(), now);
    }

    /** The subscriptions that need one more worker, once for each. {@link #first} or {@link #workerRefused} must follow. */
    synchronized List<String> workersToStart(Instant now) {
        List<String> wanted = new ArrayList<>(0);
        for (SubscriptionScheduler subscription : subscriptions.values()) {
            while (subscription.pool.needsWorker(now)) {
                wanted.add(subscription.name);
            }
        }
        return wanted;
    }

    synchronized void workerRefused(String subscription) {
        subscription(subscription).pool.started();
    }

    /** A new worker's first call, if there still is one. */
    synchronized Optional<Call> first(String name, long outageMark, Instant now) {
        subscription(name).pool.started();
        return subscription(name).next(outageMark, now);
    }

    /** Takes the answers of a call that has returned, and gives its worker the next. */
    synchronized Optional<Call> next(
            String name, Call returned, List<CallResult> results, long outageMark, Instant now) {
        subscription(name).complete(returned, results, now);
        return subscription(name).next(outageMark, now);
    }

    /** Queues a call of the application's observers. False if too many wait already. */
    synchronized boolean addNotice(String subscription, Runnable notice) {
        return subscription(subscription).pool.add(notice);
    }

    /** Applies the time limits, and returns the calls to interrupt. */
    synchronized List<Call> tick(Instant now) {
        if (outbox.undecided().anyMatch(row -> row.run.isLate(now))) {
            for (SubscriptionScheduler subscription : subscriptions.values()) {
                handOver(subscription, subscription.withdraw(delivery -> delivery.row.run.isLate(now), now), now);
            }
        }
        List<Call> timedOut = new ArrayList<>(0);
        subscriptions.values().forEach(each -> timedOut.addAll(each.tick(now)));
        return timedOut;
    }

    /**
     * Shares the leased outbox rows after a second subscription has appeared. Rows that wait are handed back, to be
     * offered to both. Rows in calls are copied, so that a long call does not block their keys for the new
     * subscription.
     */
    private void shareLeasedRows(Instant now) {
        for (SubscriptionScheduler subscription : subscriptions.values()) {
            List<Delivery> inCalls =
                    subscription.withdraw(each -> each.row.run.queue.equals(outbox) && !each.row.run.isShared(), now);
            for (Delivery delivery : inCalls) {
                HeldRow row = delivery.row;
                Distribution.of(audience, Registry.OUTBOX, row.stored, row.note, new CopiesAhead(), none -> false, now)
                        .copies
                        .stream()
                        .filter(copy -> !audience.registry()
                                .subscriptionOf(copy.queue())
                                .equals(subscription.name))
                        .filter(copy -> row.copies.stream()
                                .noneMatch(made -> made.queue().equals(copy.queue())))
                        .toList()
                        .forEach(row.copies::add);
            }
            handOver(subscription, inCalls, now);
        }
    }

    /** Moves events that are in calls from their outbox rows to copies, which are made under a lease of this node. */
    private void handOver(SubscriptionScheduler subscription, List<Delivery> inCalls, Instant now) {
        if (inCalls.isEmpty()) {
            return;
        }
        HeldQueue target = queue(subscription.name);
        Map<Lease, Lease> leases = new HashMap<>();
        Map<Run, Run> runs = new HashMap<>();
        for (Delivery delivery : inCalls) {
            HeldRow row = delivery.row;
            // The copy's lease expires with the row's. Calls continue before the copy is written, and until then only
            // the row's lease keeps other nodes away.
            Lease lease = leases.computeIfAbsent(
                    row.lease, held -> new Lease(nextToken(), held.holdsAt(now) ? held.until() : now));
            Run run = runs.computeIfAbsent(row.run, unused -> new Run(target, null));
            run.mayBeContinued = false;
            HeldRow copy = new HeldRow(row.stored, row.note, row.source, run, HeldRow.NOT_INSERTED, lease);
            copy.envelope = row.envelope;
            target.add(copy);
            delivery.moveTo(copy);
            row.copies.add(new Copy(
                    row.id,
                    target.name,
                    Change.waitUntil(lease.until())
                            .withAttempts(delivery.attempts)
                            .withNote(delivery.note()),
                    lease.token()));
            row.handedOver.add(copy);
            if (row.run.isShared()) {
                outbox.finishIfDecided(row.run, now);
            } else {
                outbox.finish(row, now);
            }
        }
    }

    /** What must be written to keep a queue's leases, and to save what has been done under them. */
    synchronized Map<HeldQueue.Renewal, List<HeldRow>> renewals(String name, Instant now) {
        return queue(name).renewals(now);
    }

    synchronized void renewed(HeldQueue.Renewal renewal, List<HeldRow> rows, Set<Long> kept) {
        HeldQueue.renewed(renewal, rows, kept);
    }

    /** Takes the rows that are ready to be settled, each key's in order. {@link #written} must follow. */
    synchronized List<HeldRow> takeDecided(String name) {
        return queue(name).decided.take();
    }

    synchronized void written(String name, List<HeldRow.Ending> endings, Settled settled, Instant began, Instant now) {
        queue(name).written(endings.size());
        queue(name).decided.written(began, now);
        for (HeldRow.Ending ending : endings) {
            ending.row().run.broken |= !settled.wrote(ending.settlement())
                    && !ending.settlement().copies().isEmpty();
            ending.outcomes().forEach(outcome -> outcome.delivery().subscription.ended(outcome.delivery(), now));
            ending.row().handedOver.forEach(copy -> inserted(copy, settled, now));
        }
    }

    /** Gives a copy its id once it is inserted. If its call has already returned, the copy can now be settled. */
    private static void inserted(HeldRow copy, Settled settled, Instant now) {
        Long id = settled.leasedCopies()
                .getOrDefault(copy.lease.token(), Map.of())
                .get(copy.stored.outboxId());
        // If the outbox row went to another claim, no copy was inserted. The call's result then updates no row.
        copy.id = id == null ? Long.MIN_VALUE : id;
        copy.lease = id == null ? copy.lease.lost() : copy.lease;
        if (copy.hasOutcome()) {
            copy.run.queue.finish(copy, now);
        }
    }

    synchronized Set<String> busyKeys(String name, Instant now) {
        return queue(name).busyKeys(now);
    }

    synchronized boolean isAttended(String name, Instant now) {
        return queue(name).isAttended(now);
    }

    synchronized int heldRows(String name) {
        return queue(name).size();
    }

    synchronized boolean areWorkersIdle() {
        return subscriptions.values().stream().allMatch(each -> each.pool.isIdle());
    }

    /** Starts no more claims, and hands back the events that wait. */
    synchronized void close(Instant now) {
        closed = true;
        subscriptions.values().forEach(each -> assign(each, now));
    }

    /** Begins no call at all until {@link #resume}, and hands back whatever is not in one. Returns the calls to interrupt. */
    synchronized List<Call> suspend(Instant now) {
        suspended = true;
        subscriptions.values().forEach(each -> assign(each, now));
        return subscriptions.values().stream()
                .flatMap(each -> each.pool.calls().stream())
                .toList();
    }

    synchronized void resume(Instant now) {
        suspended = false;
        subscriptions.values().forEach(each -> assign(each, now));
    }

    synchronized Optional<String> relayOutage(Instant now) {
        return subscriptions.values().stream()
                .flatMap(each -> each.relayOutage(now).stream())
                .findFirst();
    }

    /**
     * The current stalls, by subscription. Those that no single subscription causes are under {@link Registry#OUTBOX}.
     */
    synchronized Map<String, List<Stall>> stalls(boolean leasesExpire, Instant now) {
        Map<String, List<Stall>> stalls = new TreeMap<>();
        stalls.put(Registry.OUTBOX, waitingForNodes.stalls(now));
        subscriptions.forEach((name, each) -> stalls.put(name, each.stalls(leasesExpire, now)));
        return stalls;
    }

    /**
     * What can be started for a queue.
     *
     * @param hasRunsToContinue whether a claim is wanted although nothing has woken the queue
     * @param workersRunDry whether the listeners are quick, and no row waits for them
     */
    record Due(
            boolean write,
            boolean hasRoom,
            boolean hasRunsToContinue,
            boolean workersRunDry,
            boolean exchangePermits) {}
}
