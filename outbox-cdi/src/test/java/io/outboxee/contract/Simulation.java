package io.outboxee.contract;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.engine.Subscriber;
import io.outboxee.internal.model.NewRow;
import io.outboxee.internal.model.Status;
import io.outboxee.spi.SendResult;
import io.outboxee.testing.TestClock;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;

/** Three real engines, stepped through a seeded history of writes, cancellations, failures, crashes, pauses, outages and operators. For half of the seeds, rolling deployments move the subscribers between subscriptions. For a third, listeners take batches. */
final class Simulation {
    private static final Duration LEASE = Duration.ofSeconds(20);
    private static final List<String> NAMES = List.of("default", "mail", "search");
    private static final List<String> LISTENERS = List.of("first", "second");

    private final World world;
    private final TestClock clock;
    private final Random random;
    private final boolean blockOnFailure;
    private final boolean relays;
    private final boolean subscribes;
    private final boolean batches;
    private final Guarantees guarantees;
    /** By subscriber id, its subscription on the nodes that start from now on. */
    private final Map<String, String> deployment = new HashMap<>();

    private final List<Process> processes = new ArrayList<>();
    private final List<Open> open = new ArrayList<>();
    private int events;
    private boolean brokerDown;
    /** The key whose partition has no leader, if any. */
    private String keyDown;

    private boolean calm;
    private boolean inCall;

    Simulation(World world, long seed) {
        this.world = world;
        clock = world.clock();
        random = new Random(new SplittableRandom(seed).nextLong());
        blockOnFailure = seed % 2 == 0;
        relays = seed % 4 != 3;
        subscribes = seed % 8 >= 4;
        batches = seed % 3 == 0;
        guarantees = new Guarantees(
                world,
                blockOnFailure,
                subscribes || batches,
                relays ? List.of("first", "second", Subscriber.RELAY_ID) : LISTENERS);
        for (int i = 0; i < 3; i++) {
            processes.add(new Process());
        }
    }

    /** Throws if a guarantee was broken. */
    Guarantees run(int steps) throws SQLException {
        try {
            for (int i = 0; i < steps; i++) {
                act();
            }
        } finally {
            while (!open.isEmpty()) {
                end(open.remove(0));
            }
        }
        calm = true;
        brokerDown = false;
        keyDown = null;
        for (String name : NAMES) {
            setPaused(name, false);
        }
        processes.replaceAll(process -> process.dead ? new Process() : process);
        for (int round = 0; round < (subscribes ? 16 : 8) && (round == 0 || !guarantees.isAtRest()); round++) {
            for (Process process : processes) {
                // The second tick writes the outcomes that were still gathering.
                for (int ticks = 0; ticks < 2; ticks++) {
                    process.node.poke();
                    while (!process.node.tasks.isEmpty()) {
                        process.step();
                    }
                }
            }
            clock.advance(LEASE.plusSeconds(11));
        }
        guarantees.checkEnd();
        return guarantees;
    }

    private void act() throws SQLException {
        int dice = random.nextInt(100);
        int index = random.nextInt(processes.size());
        if (dice < 12) {
            write();
        } else if (dice < 21 && !open.isEmpty()) {
            end(open.remove(random.nextInt(open.size())));
        } else if (dice < 30) {
            clock.advance(Duration.ofMillis(random.nextInt(2000)));
        } else if (dice < 32) {
            // Short of silence, nodes keep their registrations alive, and may drop those of others.
            clock.advance(subscribes && dice == 31 ? Duration.ofSeconds(9) : LEASE.plusSeconds(1));
        } else if (dice < 34) {
            processes.get(index).statementsToLive = random.nextInt(12);
        } else if (dice < 36) {
            brokerDown = random.nextInt(3) == 0;
            keyDown = random.nextInt(3) == 0 ? "k" + random.nextInt(5) : null;
        } else if (dice < 38) {
            operate();
        } else if (dice < 41 && subscribes) {
            changeSubscriptions(index);
        } else if (dice >= 97 && events > 0) {
            cancel("e" + Math.max(0, events - 1 - random.nextInt(8)));
        } else if (processes.get(index).dead) {
            processes.set(index, new Process());
        } else {
            processes.get(index).pokeAndStep();
        }
    }

    private void write() throws SQLException {
        List<NewRow> rows = new ArrayList<>();
        for (int i = random.nextInt(4); i >= 0; i--) {
            String id = "e" + events++;
            int dice = random.nextInt(10);
            rows.add(
                    dice < 2
                            ? Contract.delayed(id, clock.instant().plusSeconds(1 + random.nextInt(20)))
                            : Contract.event(id, dice < 4 ? null : "k" + random.nextInt(5)));
        }
        guarantees.fired(rows);
        leaveOpen(new Open(world.write(rows), null, () -> guarantees.committed(rows)), world.overlapsTransactions());
    }

    private void cancel(String eventId) throws SQLException {
        // On one thread, a rival would wait for ever.
        if (open.stream().anyMatch(each -> eventId.equals(each.cancels))) {
            return;
        }
        Optional<World.Writing> transaction = world.cancel(eventId);
        guarantees.cancelAnswered(eventId, transaction.isPresent());
        if (transaction.isPresent()) {
            leaveOpen(
                    new Open(transaction.get(), eventId, () -> guarantees.cancelled(eventId)),
                    world.passesLockedRows());
        }
    }

    private void leaveOpen(Open writing, boolean possible) throws SQLException {
        if (possible && open.size() < 3) {
            open.add(writing);
        } else {
            end(writing);
        }
    }

    private void end(Open writing) throws SQLException {
        boolean commit = random.nextInt(5) > 0;
        writing.transaction.end(commit);
        if (commit) {
            writing.committed.run();
        }
    }

    /** Pauses or resumes one, or moves a subscriber and replaces a node with one of the new version. */
    private void changeSubscriptions(int index) throws SQLException {
        String name = NAMES.get(random.nextInt(NAMES.size()));
        int dice = random.nextInt(6);
        if (dice < 3) {
            setPaused(name, dice == 0);
        } else {
            deployment.put(List.of("first", "second", Subscriber.RELAY_ID).get(dice - 3), name);
            processes.get(index).dead = true;
            processes.set(index, new Process());
            processes.get(index).pokeAndStep();
        }
    }

    private void setPaused(String name, boolean paused) throws SQLException {
        world.subscriptions().setPaused(name, paused);
    }

    private String subscriptionOf(String subscriber) {
        return deployment.getOrDefault(subscriber, "default");
    }

    /** Replays a failed row, or discards any unfinished one. */
    private void operate() {
        boolean replay = random.nextInt(3) > 0;
        List<World.Row> rows = world.rows().stream()
                .filter(row -> replay ? row.status() == Status.FAILED : row.status() != Status.PUBLISHED)
                .filter(row -> open.stream().noneMatch(each -> row.eventId().equals(each.cancels)))
                .toList();
        if (rows.isEmpty()) {
            return;
        }
        World.Row row = rows.get(random.nextInt(rows.size()));
        if (replay) {
            world.replay(row);
        } else if (world.discard(row, blockOnFailure)) {
            guarantees.discarded(row);
        }
        guarantees.observe(this);
    }

    /** While a call runs, other nodes work, time passes, and the call may throw or take its process with it. */
    private void disturb(Process caller) {
        int dice = calm ? 50 : random.nextInt(100);
        if (dice < 20 && !inCall) {
            inCall = true;
            clock.advance(dice < 2 ? LEASE.plusSeconds(1) : Duration.ofMillis(dice < 6 ? 4000 : 100));
            for (int i = 0; i < 4; i++) {
                processes.get(random.nextInt(processes.size())).pokeAndStep();
            }
            inCall = false;
        } else if (dice >= 99) {
            caller.dead = true;
        } else if (dice >= 87) {
            throw new IllegalStateException("by chance");
        }
    }

    private final class Process {
        private final TestNode node;
        private int statementsToLive = -1;
        private boolean dead;

        Process() {
            node = world.node(
                    this::beforeStatement,
                    LISTENERS.stream()
                            .map(id -> Listener.ofBatches(id, events -> call(id, events))
                                    .in(subscriptionOf(id))
                                    .inBatchesOf(batches ? 1 + random.nextInt(5) : 1))
                            .toArray(Listener[]::new));
            node.batchSize = 1 + random.nextInt(8);
            node.concurrency = 1 + random.nextInt(4);
            node.lease = LEASE;
            node.backoff = Duration.ofSeconds(1);
            node.blockOnFailure = blockOnFailure;
            node.random = random;
            node.relay = relays ? new Relay(subscriptionOf(Subscriber.RELAY_ID), "*", this::send) : null;
        }

        private void beforeStatement(String sql) throws SQLException {
            dead |= !calm && statementsToLive >= 0 && statementsToLive-- == 0;
            // SQLite's rollback is a statement, and happens also when a process dies.
            if (dead && !sql.equals("ROLLBACK")) {
                throw new SQLException("The process is gone");
            }
        }

        private List<SendResult> send(List<EventEnvelope> batch) {
            if (brokerDown) {
                return Collections.nCopies(batch.size(), SendResult.unavailable("down"));
            }
            List<EventEnvelope> taken = batch.stream()
                    .filter(event -> keyDown == null
                            || !keyDown.equals(event.partitionKey().orElse(null)))
                    .toList();
            call(Subscriber.RELAY_ID, taken);
            return batch.stream()
                    .map(event -> taken.contains(event) ? SendResult.accepted() : SendResult.deferred("no leader"))
                    .toList();
        }

        private void call(String subscriber, List<EventEnvelope> batch) {
            if (!dead) {
                for (int i = 0; i < batch.size(); i++) {
                    boolean inOrder = !subscriber.equals(Subscriber.RELAY_ID);
                    guarantees.called(this, subscriber, batch.get(i), batch.subList(0, inOrder ? i : 0));
                }
                disturb(this);
            }
            if (!dead) {
                batch.forEach(event -> guarantees.received(subscriber, event));
            }
        }

        void pokeAndStep() {
            if (node.tasks.isEmpty() || random.nextInt(4) == 0) {
                node.poke();
            }
            for (int steps = random.nextInt(3); steps >= 0 && !dead && !node.tasks.isEmpty(); steps--) {
                step();
            }
        }

        void step() {
            node.tasks.remove(random.nextInt(node.tasks.size())).run();
            guarantees.observe(this);
        }
    }

    private record Open(World.Writing transaction, String cancels, Runnable committed) {}
}
