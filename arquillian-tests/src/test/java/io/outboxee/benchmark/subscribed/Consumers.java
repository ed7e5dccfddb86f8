package io.outboxee.benchmark.subscribed;

import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import io.outboxee.benchmark.app.Ledger;
import io.outboxee.benchmark.app.Messages.Race;
import io.outboxee.benchmark.app.OrderPlaced;
import io.outboxee.benchmark.app.Pools;
import io.outboxee.benchmark.app.Tally;
import jakarta.enterprise.context.ApplicationScoped;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;

/**
 * The consumers that race Axon's. An id begins with the kind of work, and a turn picks as many of one kind as it needs.
 * They stand apart from the application, which otherwise has one listener.
 */
@ApplicationScoped
public class Consumers {
    private static final int BATCH = Race.BATCH;

    private final DataSource pool = Pools.named(Pools.OURS);

    @EventListener(id = "count", subscription = "c0", batch = BATCH)
    public void count(List<OrderPlaced> events, List<EventEnvelope> envelopes) {
        Tally tally = Tally.current().in(envelopes.get(0).subscription());
        events.forEach(tally::listen);
    }

    @EventListener(id = "wait", subscription = "w0")
    public void callPartner(OrderPlaced event, EventEnvelope envelope) {
        Tally tally = Tally.current().in(envelope.subscription());
        tally.callPartner(event);
        tally.count(event.number());
    }

    // The inbox knows a listener by its id, so each of these is a method of its own.
    @EventListener(id = "book0", subscription = "c0", idempotent = true, batch = BATCH)
    public void book0(OrderPlaced event) throws SQLException {
        Ledger.book(pool, event, "c0");
    }

    @EventListener(id = "book1", subscription = "c1", idempotent = true, batch = BATCH)
    public void book1(OrderPlaced event) throws SQLException {
        Ledger.book(pool, event, "c1");
    }

    @EventListener(id = "book2", subscription = "c2", idempotent = true, batch = BATCH)
    public void book2(OrderPlaced event) throws SQLException {
        Ledger.book(pool, event, "c2");
    }

    @EventListener(id = "book3", subscription = "c3", idempotent = true, batch = BATCH)
    public void book3(OrderPlaced event) throws SQLException {
        Ledger.book(pool, event, "c3");
    }

    @EventListener(id = "book4", subscription = "c4", idempotent = true, batch = BATCH)
    public void book4(OrderPlaced event) throws SQLException {
        Ledger.book(pool, event, "c4");
    }

    @EventListener(id = "book5", subscription = "c5", idempotent = true, batch = BATCH)
    public void book5(OrderPlaced event) throws SQLException {
        Ledger.book(pool, event, "c5");
    }

    @EventListener(id = "book6", subscription = "c6", idempotent = true, batch = BATCH)
    public void book6(OrderPlaced event) throws SQLException {
        Ledger.book(pool, event, "c6");
    }

    @EventListener(id = "book7", subscription = "c7", idempotent = true, batch = BATCH)
    public void book7(OrderPlaced event) throws SQLException {
        Ledger.book(pool, event, "c7");
    }

    @EventListener(id = "book8", subscription = "c8", idempotent = true, batch = BATCH)
    public void book8(OrderPlaced event) throws SQLException {
        Ledger.book(pool, event, "c8");
    }

    @EventListener(id = "book9", subscription = "c9", idempotent = true, batch = BATCH)
    public void book9(OrderPlaced event) throws SQLException {
        Ledger.book(pool, event, "c9");
    }
}
