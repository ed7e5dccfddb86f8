package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.outboxee.internal.store.ClaimRange;
import io.outboxee.internal.store.ClaimRequest;
import io.outboxee.internal.store.RowOperations;
import io.outboxee.internal.store.RowTable;
import io.outboxee.internal.store.Store;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Behind an old snapshot, a look at all rows is slow. Claims then seldom take one, and still miss nothing. */
@OnOneTarget
class SlowLookTest extends Contract {
    private static final Duration LOOK = Duration.ofMillis(200);
    private static final Duration PAUSE = LOOK.multipliedBy(10);

    private int fullLooks;

    @Test
    void newRowsAndRetriesAreDeliveredWithoutAFullLook() {
        AtomicBoolean broken = new AtomicBoolean(true);
        Listener listener = Listener.doing(event -> {
            if (event.eventId().equals("retried") && broken.getAndSet(false)) {
                throw new IllegalStateException("not yet");
            }
        });
        TestNode node = slowNode(listener);

        for (String id : List.of("a", "retried", "b")) {
            clock.advance(Duration.ofMillis(100));
            publish(event(id));
            node.drain();
        }

        assertThat(listener.ids()).containsExactly("first", "a", "retried", "retried", "b");
        assertThat(fullLooks).isEqualTo(1);
    }

    @Test
    void aRowThatCommitsFarBehindIsFoundAfterThePauseWithNoPollOrWakeUp() throws SQLException {
        assumeTrue(overlapsTransactions());
        Listener listener = Listener.named("listener");
        TestNode node = slowNode(listener);
        try (Transaction late = begin()) {
            late.store().insert(List.of(event("late")));
            try (Transaction rolledBack = begin()) {
                rolledBack.store().insert(events("gap", 2100, null));
            }
            publish(event("ahead"));
            node.drain();
            late.connection().commit();
        }
        node.drain();
        assertThat(listener.ids()).containsExactly("first", "ahead");

        passPause(node);

        assertThat(listener.ids()).containsExactly("first", "ahead", "late");
        passPause(node);
        assertThat(fullLooks).isEqualTo(2);
    }

    @Test
    void aRowThatFellDueLongAgoIsFoundAfterThePause() {
        Listener listener = Listener.named("listener");
        TestNode node = slowNode(listener);
        publish(event("overdue"));
        db.update("UPDATE firefly_eda_outbox SET claimed_until = '2001-01-01 00:00:00.000' WHERE event_id = 'overdue'");
        node.drain();
        assertThat(listener.ids()).containsExactly("first");

        passPause(node);

        assertThat(listener.ids()).containsExactly("first", "overdue");
    }

    private void passPause(TestNode node) {
        clock.advance(PAUSE);
        node.engine.tick();
        node.runTasks();
    }

    /** It has delivered one event, and its polls are rare. */
    private TestNode slowNode(Listener listener) {
        TestNode node = node(listener);
        node.poll = Duration.ofHours(1);
        node.ownStore = slowed(Store.class, node.store());
        publish(event("first"));
        return node.drain();
    }

    private <T> T slowed(Class<T> type, Object target) {
        return Connections.intercept(type, (method, arguments) -> {
            if (method.getName().equals("inTransaction")) {
                RowTable.RowWork<?> work = (RowTable.RowWork<?>) arguments[0];
                return ((RowTable) target).inTransaction(rows -> work.run(slowed(RowOperations.class, rows)));
            }
            Object result = Connections.call(target, method, arguments);
            if (method.getName().equals("pick")
                    && ((ClaimRequest) arguments[0]).range().equals(ClaimRange.ALL)) {
                fullLooks++;
                clock.advance(LOOK);
            }
            return method.getReturnType() == RowTable.class ? slowed(RowTable.class, result) : result;
        });
    }
}
