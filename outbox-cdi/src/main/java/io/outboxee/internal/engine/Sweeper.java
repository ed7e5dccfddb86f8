package io.outboxee.internal.engine;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The safety net under parked rows, for when the node that would have released them has died. */
final class Sweeper {

    private static final Duration INTERVAL = Duration.ofSeconds(30);

    private final Node node;
    private final @Nullable Broker broker;
    private final Outage.Guard guard;
    private final Loop loop;
    private volatile Pause pause = Pause.NONE;

    Sweeper(Node node, @Nullable Broker broker) {
        this.node = node;
        this.broker = broker;
        guard = node.outage().guard();
        loop = new Loop(node.executor(), () -> guard.run(this::sweep));
    }

    void tick(Instant now) {
        if (pause.isOver(now) && guard.mayTry(now) && loop.isIdle()) {
            loop.request();
        }
    }

    boolean isIdle() {
        return loop.isIdle();
    }

    private void sweep() throws SQLException {
        int released = node.store().keys().sweep(node.settings().blockOnFailure());
        pause = Pause.of(node.now(), INTERVAL);
        if (broker != null) {
            broker.expectParkedRows();
        }
        if (released > 0) {
            node.wake().run();
        }
    }
}
