package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.SubscriptionInfo;
import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.Copy;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.row.UnfinishedRow;
import io.outboxee.internal.store.ClaimRange;
import io.outboxee.internal.store.ClaimRequest;
import io.outboxee.internal.store.NotedCopy;
import io.outboxee.internal.store.RowOperations;
import io.outboxee.internal.store.Settlement;
import io.outboxee.internal.subscription.registry.Backfill;
import io.outboxee.internal.subscription.registry.Registry;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Every one of the {@link RowOperations}, by itself. Most tests of the engine run on one database, so this is what makes
 * sure that each statement runs on all of them.
 */
class RowOperationsTest extends SubscriptionContract {
    private static final String QUEUE = "mail";
    private static final String TOKEN = "token";
    private static final DeliveryNote OWED = DeliveryNote.of(List.of(), List.of("a"));

    private final Set<String> called = new HashSet<>();

    @Test
    void eachOperationDoesWhatItSaysInTheOutboxAndInAQueueOfCopies() throws SQLException {
        node(Listener.named("a").in(QUEUE)).drain();
        db.insertAsLaraFly("thing.happened", "{}", "{}");
        in(Registry.OUTBOX, this::adoptsTheRowOfLaraFly);
        db.update("DELETE FROM firefly_eda_outbox");
        publish(event("first", "k"), event("second", "k"));
        in(Registry.OUTBOX, this::copiesBothRows);

        for (String queue : List.of(Registry.OUTBOX, QUEUE)) {
            in(queue, rows -> {
                List<Long> ids = findsBothRows(rows);
                parksAndFrees(rows, ids);
                leasesAndSettles(rows, ids);
                findsWhatWaitsOrHasFailed(rows, ids);
            });
        }
        in(Registry.OUTBOX, this::keepsABackfill);
        Instant due = clock.instant().plus(Duration.ofHours(1));
        db.update("UPDATE firefly_eda_outbox SET status = 'PUBLISHED'");
        in(Registry.OUTBOX, rows -> {
            assertThat(rows.rowsOfEvents(Set.of("second"), true))
                    .extracting(RowState::queue)
                    .containsExactly(null, QUEUE);
            assertThat(rows.rowsOfEvents(Set.of("second"), false))
                    .extracting(RowState::queue)
                    .containsExactly(QUEUE);
        });
        db.update("DELETE FROM firefly_eda_outbox");
        publish(ScheduleTest.scheduled("late", "j", due.plusSeconds(1)), ScheduleTest.scheduled("early", "k", due));
        in(Registry.OUTBOX, rows -> requeuesScheduledRows(rows, due));

        assertThat(called)
                .as("the operations that this test calls")
                .containsAll(Stream.of(RowOperations.class.getMethods())
                        .map(Method::getName)
                        .toList());
    }

    private void adoptsTheRowOfLaraFly(RowOperations rows) throws SQLException {
        long id = rows.lastId();
        assertThat(rows.adoptedUpTo(id)).isEmpty();
        rows.adopt(List.of(rows.read(id).orElseThrow().stored()));
        rows.adopt(id);
        assertThat(rows.adoptedUpTo(id).orElseThrow()).isGreaterThanOrEqualTo(id);
    }

    private void copiesBothRows(RowOperations rows) throws SQLException {
        List<Long> ids = idsOf(rows.between(0, rows.lastId(), 10));
        assertThat(rows.hasAnyCopy()).isFalse();
        rows.atomically(() -> {
            rows.copy(ids.stream().map(id -> new Copy(id, QUEUE, OWED)).toList(), clock.instant());
            return ids;
        });
        assertThat(rows.hasAnyCopy()).isTrue();
        assertThat(rows.withCopies(List.of("other", QUEUE))).containsExactly(QUEUE);
        rows.copy(List.of(new Copy(ids.get(1), "other", OWED)), clock.instant());
        assertThat(rows.copiesBetween(List.of(QUEUE), ids.get(0), ids.get(1), 10))
                .extracting(copy -> copy.queue() + " " + copy.stored().eventId())
                .containsExactly(QUEUE + " second");
        assertThat(rows.rowsOfEvents(Set.of("second", "unknown"), true))
                .extracting(row -> row.queue() + " " + row.id())
                .containsExactlyInAnyOrder("null " + ids.get(1), QUEUE + " " + ids.get(1), "other " + ids.get(1));
        assertThat(watched(rows.of(QUEUE)).copiesOfKey("k", ids.get(0)))
                .extracting(NotedCopy::outboxId)
                .containsExactly(ids.get(0));
        assertThat(watched(rows.of("other")).delete(idsOf(rows.copiesBetween(List.of("other"), 0, ids.get(1), 10))))
                .isOne();
    }

    private List<Long> findsBothRows(RowOperations rows) throws SQLException {
        List<Long> ids =
                rows.pick(request()).fresh().stream().map(UnfinishedRow::id).toList();
        assertThat(ids).hasSize(2);
        assertThat(rows.firstRows(Map.of("k", 5), true).get("k"))
                .extracting(UnfinishedRow::id)
                .isEqualTo(ids);
        assertThat(rows.lockIfFree(ids)).containsExactlyInAnyOrderElementsOf(ids);
        assertThat(rows.payloads(ids, 2)).isEmpty();
        assertThat(rows.payloads(ids, 100).get(ids.get(0))).isEqualToIgnoringWhitespace("{\"n\":1}");
        assertThat(rows.firstUnattended(clock.instant(), request().until())).hasValue(ids.get(0));
        return ids;
    }

    private void parksAndFrees(RowOperations rows, List<Long> ids) throws SQLException {
        rows.park(ids.subList(1, 2), clock.instant());
        assertThat(rows.hasParkedRows()).isTrue();
        assertThat(rows.parkedKeys()).containsExactly("k");
        assertThat(rows.unpark(ids)).isOne();
        assertThat(rows.hasParkedRows()).isFalse();
    }

    /** It leaves the first row failed, and the second waiting for a retry. */
    private void leasesAndSettles(RowOperations rows, List<Long> ids) throws SQLException {
        Instant now = clock.instant();
        Instant later = request().until().plusSeconds(60);
        assertThat(rows.lease(ids, request(), id -> false))
                .extracting(StoredRow::eventId)
                .containsExactlyInAnyOrder("first", "second");
        Function<String, ClaimRequest> claimOf =
                token -> new ClaimRequest(token, 1, 1, 1, now, now, ClaimRange.ALL, Map.of());
        assertThat(rows.otherLeasesOn(Set.of("k"), claimOf.apply("another"))).containsOnly(Map.entry("k", TOKEN));
        assertThat(rows.otherLeasesOn(Set.of("k"), claimOf.apply(TOKEN))).isEmpty();
        assertThat(rows.endExpiredLeases(now)).containsExactly(TOKEN);
        assertThat(rows.replaceNote(rows.read(ids.get(0)).orElseThrow().stored(), OWED))
                .isFalse();
        assertThat(rows.renew("another", ids, Change.waitUntil(later))).isEmpty();
        assertThat(rows.renew(TOKEN, ids, Change.waitUntil(later).withAttempts(1)))
                .containsExactlyInAnyOrderElementsOf(ids);
        assertThat(rows.leasedBy(TOKEN, later))
                .extracting(UnfinishedRow::attempts)
                .containsExactly(1, 1);
        assertThat(rows.lockHeld(TOKEN, ids)).containsExactlyInAnyOrderElementsOf(ids);
        List<Settlement> endings = List.of(
                new Settlement(ids.get(0), "k", TOKEN, Change.fail("no good"), List.of()),
                new Settlement(ids.get(1), "k", TOKEN, Change.waitUntil(later), List.of()));
        assertThat(rows.endLeases(endings, now)).isEqualTo(2);
        assertThat(rows.lockHeld(TOKEN, ids)).isEmpty();
    }

    private void findsWhatWaitsOrHasFailed(RowOperations rows, List<Long> ids) throws SQLException {
        Instant now = clock.instant();
        String owedToA = DeliveryNote.textOfOwing("a");
        for (long id : ids) {
            StoredRow row = rows.read(id).orElseThrow().stored();
            assertThat(rows.replaceNote(row, OWED.withAmbiguous(true))).isTrue();
            assertThat(rows.replaceNote(row, OWED)).isFalse();
        }
        assertThat(idsOf(rows.waiting(now, now.plus(Duration.ofDays(1)), owedToA, 10)))
                .containsExactly(ids.get(1));
        assertThat(rows.failedAtSubscribers(DeliveryNote.textOfOwing("_"), 10)).isEmpty();
        List<RowState> failed = rows.failedAtSubscribers(owedToA, 10);
        assertThat(idsOf(failed)).containsExactly(ids.get(0));
        assertThat(rows.makeDue(failed.get(0), OWED, now)).isTrue();
        assertThat(rows.makeDue(failed.get(0), OWED, now)).isFalse();
        assertThat(rows.pick(request()).due()).extracting(UnfinishedRow::id).containsExactly(ids.get(0));
    }

    private void keepsABackfill(RowOperations rows) throws SQLException {
        Backfill backfill = new Backfill(
                SubscriptionInfo.Stage.CLEARING, clock.instant().minusSeconds(60), 1, 2, 3, clock.instant(), "node");
        rows.lockSubscription(QUEUE);
        rows.setBackfill(QUEUE, backfill);
        assertThat(rows.registry().find(QUEUE).orElseThrow().backfill()).isEqualTo(backfill);
        rows.setBackfill(QUEUE, null);
        assertThat(rows.registry().find(QUEUE).orElseThrow().backfill()).isNull();
    }

    private void requeuesScheduledRows(RowOperations rows, Instant due) throws SQLException {
        Instant now = due.plusSeconds(2);
        StoredRow early = rows.rowsOfEvents(Set.of("early"), false).get(0).stored();
        StoredRow late = rows.rowsOfEvents(Set.of("late"), false).get(0).stored();
        assertThat(rows.firstDue(due.minusSeconds(1), 10)).isEmpty();
        assertThat(rows.firstDue(due, 10)).extracting(UnfinishedRow::id).containsExactly(early.id());
        assertThat(rows.firstDue(now, 1)).extracting(UnfinishedRow::id).containsExactly(early.id());
        assertThat(rows.firstDue(now, 10)).extracting(UnfinishedRow::id).containsExactly(early.id(), late.id());

        rows.requeue(List.of(early, late), now);
        // A node that lost the race finds the rows gone, and must add none.
        rows.requeue(List.of(early, late), now);

        assertThat(rows.firstDue(now, 10)).isEmpty();
        assertThat(rows.read(List.of(early.id(), late.id()))).isEmpty();
        assertThat(rows.between(early.id(), rows.lastId(), 10))
                .extracting(row -> row.stored().eventId() + " " + row.stored().key())
                .containsExactly("early k", "late j");
    }

    private ClaimRequest request() {
        Instant now = clock.instant();
        return new ClaimRequest(TOKEN, 10, 5, 10, now, now.plus(TestNode.LEASE), ClaimRange.ALL, Map.of());
    }

    private static List<Long> idsOf(List<RowState> rows) {
        return rows.stream().map(row -> row.stored().id()).toList();
    }

    private void in(String queue, Step step) throws SQLException {
        node().store().table(queue).inTransaction(rows -> {
            step.run(watched(rows));
            return queue;
        });
    }

    private RowOperations watched(RowOperations rows) {
        return Connections.intercept(RowOperations.class, (method, arguments) -> {
            called.add(method.getName());
            return Connections.call(rows, method, arguments);
        });
    }

    private interface Step {
        void run(RowOperations rows) throws SQLException;
    }
}
