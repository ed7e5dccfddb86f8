package io.outboxee.it.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.outboxee.it.crash.app.Journal;
import io.outboxee.it.crash.app.Trap;
import io.outboxee.it.crash.subscribed.MoreListeners;
import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.OnOneServer;
import io.outboxee.it.harness.TestServer;
import io.outboxee.servers.Product;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Two real servers share a database under steady writes, while all that can go wrong does. See docs/crash-tests.md. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "Freezing a process takes SIGSTOP")
class CrashIT {

    private static final int LEASE_SECONDS = 4;
    private static final Duration KEYS_MOVE_WITHIN = Duration.ofSeconds(45);

    /** Longer than a node may go without reporting before it stops its calls. */
    private static final int LONG_EXHAUSTION_SECONDS = 25;

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private record Form(int events, int kills, int outages, boolean allFaultsTwice) {

        static Form chosen() {
            String name = System.getProperty("crash", "short").strip().toLowerCase(Locale.ROOT);
            return switch (name) {
                case "short" -> new Form(2_000, 1, 1, false);
                case "full" -> new Form(20_000, 5, 2, true);
                default -> throw new IllegalArgumentException("-Dcrash must be short or full, but is \"" + name + "\"");
            };
        }
    }

    static boolean isFull() {
        return Form.chosen().allFaultsTwice();
    }

    /** What differs by server is how its pools and transactions bear the faults. Copies do not. */
    private static boolean isForTheServerOnly() {
        return !isFull() && !OnOneServer.Condition.holds();
    }

    /** Both, or the one that {@code -Dcrash.subscriptions} names. */
    private static List<Integer> subscriptionCounts() {
        String count = System.getProperty("crash.subscriptions", "").strip();
        return switch (count) {
            case "" -> isForTheServerOnly() ? List.of(1) : List.of(1, 3);
            case "1", "3" -> List.of(Integer.valueOf(count));
            default ->
                throw new IllegalArgumentException("-Dcrash.subscriptions must be 1 or 3, but is \"" + count + "\"");
        };
    }

    private interface Faults {
        void inflict() throws SQLException;
    }

    private final Form form = Form.chosen();
    private final Instant began = Instant.now();
    private CrashDatabase database;
    private Node a;
    private Node b;
    private int subscriptions;
    private Ledger ledger;
    private Load load;

    @Test
    void nothingIsLostInventedRepeatedOrReordered() throws Exception {
        Path war = TestServer.export(Ledger.application("database", "jdbc/shop").war());
        try (CrashDatabase chosen = CrashDatabase.choose();
                Node first = new Node("a", chosen.pool(), war);
                Node second = new Node("b", chosen.pool(), war)) {
            database = chosen;
            a = first;
            b = second;
            say("Two " + Product.selected() + " nodes on " + database.version());
            for (int count : subscriptionCounts()) {
                subscriptions = count;
                deployAfresh(application().config("firefly.eda.database.lease-seconds", String.valueOf(LEASE_SECONDS)));
                say("Subscriptions: " + count + ", with a lease of " + LEASE_SECONDS + " s");
                underLoad(form.events(), count == 1 ? this::inflictFaults : this::inflictFaultsOnSharedRows);
            }
            if (database.allowsEarlyTakeover()) {
                boolean early = !isFull();
                deployAfresh(
                        early
                                ? application().config("firefly.eda.database.node-timeout-seconds", "12")
                                : application());
                say("Subscriptions: " + subscriptions + ", with the default lease and "
                        + (early ? "a time-out of 12 s" : "time-out"));
                underLoad(0, this::killOneForGood);
            }
        }
    }

    private Application application() {
        Application application = Ledger.application(database.provider(), "jdbc/shop");
        // An event that is flaky may also be in a call at several of the kills.
        return subscriptions == 1
                ? application
                : application
                        .withPackageOf(MoreListeners.class)
                        .config("firefly.eda.database.subscription.mail.max-attempts", "10");
    }

    private void deployAfresh(Application application) throws Exception {
        boolean running = ledger != null;
        if (running) {
            List.of(a, b).forEach(Node::undeploy);
        }
        ledger = subscriptions == 1
                ? new Ledger(database.direct()::connect, "default")
                : new Ledger(database.direct()::connect, "default", MoreListeners.MAIL, MoreListeners.SEARCH);
        TestServer.export(application.war());
        List.of(a, b).forEach(running ? Node::deploy : Node::start);
    }

    private void underLoad(int events, Faults faults) throws Exception {
        try (Load running = new Load(List.of(a.uri("/write"), b.uri("/write")))) {
            load = running;
            faults.inflict();
            while (load.committed().size() < events) {
                awaitProgress();
            }
        }
        Map<String, Counts> bySubscription = ledger.settle(load);
        bySubscription.forEach((name, counts) -> say("Done in " + name + "\n" + counts));
        bySubscription.values().forEach(Counts::assertGuaranteesHeld);
        assertThat(bySubscription.values())
                .as("proof that a fault struck mid-delivery")
                .anyMatch(counts -> counts.callsRepeated() > 0);
        if (subscriptions > 1) {
            assertThat(bySubscription.get(MoreListeners.MAIL).spentAnAttempt())
                    .as("proof that one subscription was flaky")
                    .isPositive();
        }
    }

    private void inflictFaultsOnSharedRows() throws SQLException {
        if (form.allFaultsTwice()) {
            inflictFaults();
            killOneThatCopies().start();
        } else {
            awaitProgress();
            freezePastItsLease(b);
        }
        awaitProgress();
    }

    /** The node stays down, so the other must finish its work, and long before its leases of five minutes end. */
    private void killOneForGood() throws SQLException {
        await("both nodes to report").atMost(PATIENCE).ignoreExceptions().until(() -> ledger.reportingNodes() == 2);
        awaitProgress();
        if (form.allFaultsTwice()) {
            exhaustPools(LONG_EXHAUSTION_SECONDS);
            assertThat(List.of(a, b))
                    .as("nodes that could not report")
                    .noneMatch(node -> node.log().contains("may soon be taken for dead"));
            awaitProgress();
        }
        Node dead = subscriptions == 1 ? killInACall(a, Journal.CALLED) : killOneThatCopies();
        Instant killed = Instant.now();
        Set<String> held = ledger.leasedBy(dead.tokenPrefix());
        assertThat(held).as("events that the dead node holds").isNotEmpty();
        await("the dead node's events to reach every subscription")
                .atMost(KEYS_MOVE_WITHIN)
                .pollInterval(Duration.ofMillis(500))
                .until(() -> Collections.disjoint(held, ledger.pendingEvents()));
        say("The " + held.size() + " events that it held were delivered "
                + Duration.between(killed, Instant.now()).toSeconds() + " s later");
        awaitProgress();
    }

    private Node killOneThatCopies() throws SQLException {
        if (!database.isPostgresql()) {
            return killInACall(a, Journal.CALLED);
        }
        try (CopyTrap trap = new CopyTrap(database.direct()::connect)) {
            Node copier = await("a node to make copies")
                    .atMost(PATIENCE)
                    .until(() -> Stream.of(a, b).filter(Node::isCopying).findFirst(), Optional::isPresent)
                    .orElseThrow();
            copier.kill();
            say("Killed " + copier + " with SIGKILL, inside a transaction that makes copies");
            return copier;
        }
    }

    private Node killInACall(Node node, String after) {
        node.awaitDeliveryInProgress(after);
        node.kill();
        say("Killed " + node + " with SIGKILL, in a call");
        return node;
    }

    private void inflictFaults() {
        for (int round = 0; round < form.kills(); round++) {
            awaitProgress();
            killAndRestart(round % 2 == 0 ? a : b, round);
            if (round < form.outages()) {
                awaitProgress();
                database.outage().run();
                say("Outage: " + database.outageName());
            }
        }
        awaitProgress();
        freezePastItsLease(b);
        awaitProgress();
        exhaustPools(LEASE_SECONDS);
        awaitProgress();
    }

    /** In turn: after a plain listener's work, inside an idempotent one's transaction, and at no chosen moment. */
    private void killAndRestart(Node node, int round) {
        if (round % 3 < 2) {
            killInACall(node, round % 3 == 0 ? Journal.CALLED : Journal.APPLIED);
        } else {
            node.kill();
            say("Killed " + node + " with SIGKILL");
        }
        node.start();
    }

    private void freezePastItsLease(Node node) {
        node.awaitDeliveryInProgress(Journal.CALLED);
        node.signal("STOP");
        Trap.hold(2 * LEASE_SECONDS);
        node.signal("CONT");
        say("Froze " + node + " for twice its lease");
    }

    private void exhaustPools(int seconds) {
        CompletableFuture<Integer> first = CompletableFuture.supplyAsync(() -> a.exhaustPool(seconds));
        List<Integer> taken = List.of(b.exhaustPool(seconds), first.join());
        assertThat(taken).allMatch(connections -> connections > 0 && connections < 1000);
        say("Exhausted both pools, by holding " + taken + " connections for " + seconds + " s");
    }

    /** Both writing and every subscription have resumed by themselves. */
    private void awaitProgress() {
        int committed = load.committed().size();
        await("writes").atMost(PATIENCE).until(() -> load.committed().size() >= committed + 200);
        long applied = await().atMost(PATIENCE).ignoreExceptions().until(ledger::appliedByAll, count -> true);
        await("deliveries").atMost(PATIENCE).until(() -> ledger.appliedByAll() > applied);
    }

    private void say(String news) {
        System.out.printf("[%3d s] %s%n", Duration.between(began, Instant.now()).toSeconds(), news);
    }
}
