package io.outboxee.internal.engine.routing;

import io.outboxee.internal.model.Registry;
import io.outboxee.internal.model.RoutedRow;
import io.outboxee.internal.model.RowState;
import io.outboxee.internal.model.SubscriptionState;
import io.outboxee.internal.store.Copies;
import io.outboxee.internal.store.Routing;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * This node's say in what becomes of outbox rows. The mode is stored nowhere: the outbox is consumed directly exactly
 * while one subscription has subscribers and no copy is left, and every claim checks that after it has picked its rows.
 */
public final class Router implements Routing {
    private final Membership node;
    private final Consumer<Registry> met;
    private final Consumer<List<RoutedRow>> routed;

    /**
     * The hooks must not block.
     *
     * @param met is given each registry that a claim reads
     */
    public Router(Membership node, Consumer<Registry> met, Consumer<List<RoutedRow>> routed) {
        this.node = node;
        this.met = met;
        this.routed = routed;
    }

    @Override
    public Mode mode(Registry registry, Copies copies) throws SQLException {
        met.accept(registry);
        if (!node.isRegisteredIn(registry)) {
            return Mode.CLOSED;
        }
        Optional<SubscriptionState> sole = registry.sole().filter(state -> state.backfill() == null);
        if (sole.isEmpty() || copies.any()) {
            return Mode.ROUTED;
        }
        return sole.get().paused() ? Mode.CLOSED : Mode.DIRECT;
    }

    @Override
    public List<RoutedRow> route(Registry registry, Copies copies, List<RowState> rows) throws SQLException {
        return new RoutePlanner(registry, copies).route(rows);
    }

    @Override
    public void routed(List<RoutedRow> routes) {
        routed.accept(routes);
    }
}
