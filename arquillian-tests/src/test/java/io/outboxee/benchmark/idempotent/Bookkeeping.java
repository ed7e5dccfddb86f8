package io.outboxee.benchmark.idempotent;

import io.outboxee.EventListener;
import io.outboxee.benchmark.app.Ledger;
import io.outboxee.benchmark.app.OrderPlaced;
import io.outboxee.benchmark.app.Pools;
import io.outboxee.internal.config.SubscriptionName;
import jakarta.enterprise.context.ApplicationScoped;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;

/** Three ways to write a row for each event. Each has an event type of its own, so one deployment measures all. */
@ApplicationScoped
public class Bookkeeping {

    public static final String SINGLE = "order.single";
    public static final String BATCHED = OrderPlaced.TYPE;
    public static final String LISTED = "order.listed";
    public static final int BATCH = 100;

    private final DataSource pool = Pools.named(Pools.OURS);

    @EventListener(id = "single", value = SINGLE, idempotent = true)
    public void single(OrderPlaced event) throws SQLException {
        Ledger.book(pool, event, SubscriptionName.DEFAULT);
    }

    @EventListener(id = "batched", idempotent = true, batch = BATCH)
    public void batched(OrderPlaced event) throws SQLException {
        Ledger.book(pool, event, SubscriptionName.DEFAULT);
    }

    @EventListener(id = "listed", value = LISTED, idempotent = true, batch = BATCH)
    public void listed(List<OrderPlaced> events) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            Ledger.bookAll(connection, events);
        }
    }
}
