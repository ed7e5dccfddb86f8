package io.outboxee.it.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.outboxee.it.crash.app.Journal;
import io.outboxee.it.crash.app.Trap;
import io.outboxee.it.harness.TestServer;
import io.outboxee.servers.Product;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Two real servers share a database under steady writes, while all that can go wrong does. See docs/crash-tests.md. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "Freezing a process takes SIGSTOP")
class CrashIT {

    private static final int LEASE_SECONDS = 4;
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private record Form(int events, int kills, int outages) {

        static Form chosen() {
            String name = System.getProperty("crash", "short").strip().toLowerCase(Locale.ROOT);
            return switch (name) {
                case "short" -> new Form(2_000, 1, 1);
                case "full" -> new Form(20_000, 5, 2);
                default -> throw new IllegalArgumentException("-Dcrash must be short or full, but is \"" + name + "\"");
            };
        }
    }

    private final Form form = Form.chosen();
    private final Instant began = Instant.now();
    private Ledger ledger;
    private Load load;

    @Test
    void nothingIsLostInventedRepeatedOrReordered() throws Exception {
        try (CrashDatabase database = CrashDatabase.choose()) {
            ledger = new Ledger(database.direct()::connect);
            Path war = TestServer.export(Ledger.application(database.provider(), "jdbc/shop")
                    .config("firefly.eda.database.lease-seconds", String.valueOf(LEASE_SECONDS))
                    .war());
            try (Node a = new Node("a", database.pool(), war);
                    Node b = new Node("b", database.pool(), war)) {
                a.start();
                b.start();
                say("Two " + Product.selected() + " nodes on " + database.version());
                try (Load running = new Load(List.of(a.uri("/write"), b.uri("/write")))) {
                    load = running;
                    inflictFaults(database, a, b);
                    while (load.committed().size() < form.events()) {
                        awaitProgress();
                    }
                }
                Counts counts = ledger.settle(load);
                say("Done\n" + counts);

                counts.assertGuaranteesHeld();
                assertThat(counts.callsRepeated())
                        .as("proof that a fault struck mid-delivery")
                        .isPositive();
            }
        }
    }

    private void inflictFaults(CrashDatabase database, Node a, Node b) {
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
        exhaustPools(a, b);
        awaitProgress();
    }

    /** In turn: after a plain listener's work, inside an idempotent one's transaction, and at no chosen moment. */
    private void killAndRestart(Node node, int round) {
        if (round % 3 < 2) {
            node.awaitDeliveryInProgress(round % 3 == 0 ? Journal.CALLED : Journal.APPLIED);
        }
        node.kill();
        say("Killed " + node + " with SIGKILL");
        node.start();
    }

    private void freezePastItsLease(Node node) {
        node.awaitDeliveryInProgress(Journal.CALLED);
        node.signal("STOP");
        Trap.hold(2 * LEASE_SECONDS);
        node.signal("CONT");
        say("Froze " + node + " for twice its lease");
    }

    private void exhaustPools(Node a, Node b) {
        CompletableFuture<Integer> first = CompletableFuture.supplyAsync(() -> a.exhaustPool(LEASE_SECONDS));
        List<Integer> taken = List.of(b.exhaustPool(LEASE_SECONDS), first.join());
        assertThat(taken).allMatch(connections -> connections > 0 && connections < 1000);
        say("Exhausted both pools, by holding " + taken + " connections for longer than a lease");
    }

    /** Both writing and delivering have resumed by themselves. */
    private void awaitProgress() {
        int committed = load.committed().size();
        await("writes").atMost(PATIENCE).until(() -> load.committed().size() >= committed + 200);
        long published = await().atMost(PATIENCE).ignoreExceptions().until(this::published, count -> true);
        await("deliveries").atMost(PATIENCE).until(() -> published() > published);
    }

    private long published() throws SQLException {
        return ledger.outboxRows("status = 'PUBLISHED'");
    }

    private void say(String news) {
        System.out.printf("[%3d s] %s%n", Duration.between(began, Instant.now()).toSeconds(), news);
    }
}
