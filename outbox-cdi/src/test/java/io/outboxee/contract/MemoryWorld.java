package io.outboxee.contract;

import io.outboxee.internal.config.ClaimStrategy;
import io.outboxee.internal.engine.Subscriber;
import io.outboxee.internal.model.NewRow;
import io.outboxee.internal.store.Store;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.store.memory.MemoryStore;
import io.outboxee.testing.TestClock;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The heap, where a history takes milliseconds and nothing is left to chance but the seed. */
final class MemoryWorld implements World {
    private final TestClock clock = new TestClock();
    private final MemoryStore store = MemoryStore.likeATable(clock);

    @Override
    public TestClock clock() {
        return clock;
    }

    @Override
    public TestNode node(Connections.Watcher guard, Subscriber... listeners) {
        TestNode node = new TestNode(null, ClaimStrategy.AUTO, clock, listeners);
        node.ownStore = guarded(Store.class, store, guard);
        return node;
    }

    // Before and after each call, as a process may die with the answer on its way.
    private static <T> T guarded(Class<T> type, Object target, Connections.Watcher guard) {
        return Connections.intercept(type, (method, arguments) -> {
            boolean mayFail = method.getExceptionTypes().length > 0;
            if (mayFail) {
                guard.sees(method.getName());
            }
            Object result = Connections.call(target, method, arguments);
            if (mayFail) {
                guard.sees("COMMITTED");
            }
            Class<?> returned = method.getReturnType();
            return returned.isInterface() && returned.getPackage().equals(Store.class.getPackage())
                    ? guarded(returned, result, guard)
                    : result;
        });
    }

    @Override
    public Writing write(List<NewRow> rows) {
        return commit -> {
            if (commit) {
                store.append(rows);
            }
        };
    }

    @Override
    public Optional<Writing> cancel(String eventId) throws SQLException {
        Object transaction = new Object();
        return store.cancellations().begin(eventId, clock.instant(), transaction)
                ? Optional.of(commit -> store.cancellations().end(eventId, transaction, commit))
                : Optional.empty();
    }

    @Override
    public boolean overlapsTransactions() {
        return true;
    }

    @Override
    public List<Row> rows() {
        List<Row> rows = new ArrayList<>();
        for (String name : store.queues()) {
            store.rows(name)
                    .forEach(row -> rows.add(new Row(
                            name,
                            row.id(),
                            row.stored().eventId(),
                            row.status(),
                            row.claimedBy(),
                            row.claimedUntil(),
                            row.error())));
        }
        return rows;
    }

    @Override
    public SubscriptionStore subscriptions() {
        return store.subscriptions();
    }

    @Override
    public void replay(Row row) {
        store.replay(row.subscription(), row.id());
    }

    @Override
    public boolean discard(Row row, boolean blockOnFailure) {
        return store.discard(row.subscription(), row.id());
    }
}
