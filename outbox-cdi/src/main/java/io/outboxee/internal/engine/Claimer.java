package io.outboxee.internal.engine;

import io.outboxee.internal.sql.Claim;
import io.outboxee.internal.sql.ClaimRequest;
import io.outboxee.internal.sql.Claims;
import java.sql.SQLException;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The one part of a node that claims: two would fight over the same keys. */
final class Claimer {

    private static final int WIDEST_WINDOW = 2000;

    private final Node node;
    private final Workers workers;
    private final @Nullable Broker broker;
    private final Claims claims;
    private final Outage.Guard guard;
    private final Loop loop;
    private final String claimant = ProcessHandle.current().pid() + ":" + UUID.randomUUID();
    private volatile boolean woken;
    private volatile Pause idle = Pause.NONE;
    private long count;
    private int window;
    private @Nullable ClaimRequest unconfirmed;

    Claimer(Node node, Workers workers, @Nullable Broker broker) {
        this.node = node;
        this.workers = workers;
        this.broker = broker;
        claims = node.store().claims();
        guard = node.outage().guard();
        loop = new Loop(node.executor(), this::round);
        window = node.settings().batchSize();
    }

    void wake() {
        woken = true;
    }

    /** Counts as a wake-up once the poll interval has passed. */
    void tick(Instant now) {
        if (idle.isOver(now) || guard.isFailing()) {
            woken = true;
        }
    }

    void stir() {
        if (woken && isDue(node.now())) {
            loop.request();
        }
    }

    boolean isIdle() {
        return loop.isIdle();
    }

    private boolean isDue(Instant now) {
        return woken && guard.mayTry(now) && node.holdings().hasRoom() && !workers.areAllOverdue(now);
    }

    private void round() {
        Instant now = node.now();
        if (isDue(now)) {
            // Cleared first: a commit from here on may be too late for this claim, and must bring another.
            idle = Pause.of(now, node.settings().pollInterval());
            woken = false;
            guard.run(this::claim);
            node.stir().run();
        }
    }

    private void claim() throws SQLException {
        if (unconfirmed != null) {
            claims.abandon(unconfirmed);
            unconfirmed = null;
        }
        boolean released = broker != null && broker.releaseParkedRows();
        ClaimRequest request = nextRequest();
        unconfirmed = request;
        Claim claim = claims.claim(request);
        node.holdings().add(claim.rows(), request.token(), request.until());
        unconfirmed = null;
        // A long queue behind a blocked key is parked in ever larger steps, to reach the rows beyond it.
        int batchSize = node.settings().batchSize();
        window = claim.parked() > window / 2 ? Math.max(batchSize, Math.min(window * 4, WIDEST_WINDOW)) : batchSize;
        if (claim.more() || released) {
            woken = true;
        }
    }

    private ClaimRequest nextRequest() {
        EngineSettings settings = node.settings();
        Instant now = node.now();
        count++;
        // The odd row goes to due and fresh rows in turn, which is all the sharing that a batch of one can do.
        int dueShare = (settings.batchSize() + (int) (count % 2)) / 2;
        return new ClaimRequest(
                claimant + ":" + count,
                settings.batchSize(),
                dueShare,
                window,
                now,
                now.plus(settings.lease()),
                settings.blockOnFailure());
    }
}
