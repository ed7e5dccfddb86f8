package io.outboxee.benchmark.measures;

import static org.awaitility.Awaitility.await;

import io.outboxee.benchmark.app.Controls.Command;
import io.outboxee.benchmark.app.Messages.Expectation;
import io.outboxee.benchmark.app.Messages.Load;
import io.outboxee.benchmark.app.Messages.Written;
import io.outboxee.benchmark.report.Figure;
import io.outboxee.benchmark.report.Spread;
import io.outboxee.benchmark.rig.Arena;
import io.outboxee.benchmark.rig.Deliveries;
import io.outboxee.benchmark.rig.Node;
import io.outboxee.benchmark.rig.Rounds;
import io.outboxee.servers.Server;
import java.util.List;
import java.util.Map;

/** How soon an event arrives. */
final class Promptness {

    static final int PER_SECOND = 200;

    static final String TABLE = "live_outbox";
    private static final double TWENTIETH_OF_DEFAULT_POLL_MILLIS = 25;

    private Promptness() {}

    /** From a commit on one node to the listener on another, which the provider {@code postgres} wakes. */
    static List<Figure> latency(Arena arena) {
        try (Node writer = deploy(arena, arena.node().server(), "writer", "postgres", false);
                Node listener = deploy(arena, arena.secondServer(), "listener", "postgres", true)) {
            return List.of(latency(arena, "Commit to listener, p99, other node", writer, listener));
        }
    }

    static Node deploy(Arena arena, Server server, String name, String provider, boolean consumes) {
        return arena.deploy(
                server,
                name,
                Map.of(
                        "firefly.eda.provider", provider,
                        "firefly.eda.database.table", TABLE,
                        "firefly.eda.database.consumer.enabled", String.valueOf(consumes)));
    }

    private static Figure latency(Arena arena, String title, Node writer, Node listener) {
        arena.database().clear(TABLE);
        deliver(
                arena,
                writer,
                listener,
                new Load(4, 1, false, 0, arena.options().scaled(5000)));
        Rounds rounds = new Rounds(arena.options())
                .turn(title, round -> {
                    Load paced = new Load(4, 1, false, PER_SECOND, round.size(4000, 5000));
                    return Spread.p99(deliver(arena, writer, listener, paced).delaysMillis());
                })
                .play();
        return Figure.of(title, "ms", rounds.scores(title)).atMost(TWENTIETH_OF_DEFAULT_POLL_MILLIS);
    }

    static Deliveries deliver(Arena arena, Node writer, Node listener, Load load) {
        listener.tell(Command.EXPECT, new Expectation(0, true));
        int count = writer.ask(Command.WRITE, load, Written.class).transactions();
        Deliveries deliveries = Deliveries.collect(listener, count).ofAll(count);
        await("all rows to be acknowledged").until(() -> arena.database().count(TABLE, "PENDING") == 0);
        return deliveries;
    }
}
