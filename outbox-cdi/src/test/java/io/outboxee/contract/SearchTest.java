package io.outboxee.contract;

import static io.outboxee.OutboxFilter.all;
import static io.outboxee.OutboxFilter.failed;
import static io.outboxee.OutboxRow.Status.FAILED;
import static io.outboxee.OutboxRow.Status.PENDING;
import static io.outboxee.OutboxRow.Status.PUBLISHED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import io.outboxee.EventEnvelope;
import io.outboxee.OutboxCounts;
import io.outboxee.OutboxFilter;
import io.outboxee.OutboxRow;
import io.outboxee.internal.admin.ErrorGroup;
import io.outboxee.internal.admin.Finder;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.row.RowRef;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.store.admin.BlockedKey;
import io.outboxee.internal.store.admin.IdSpan;
import io.outboxee.internal.store.admin.Page;
import io.outboxee.internal.store.admin.Search;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An operator finds what is stuck, and why. */
@OnEachDatabase
class SearchTest extends AdminContract {

    @Test
    void aFailedRowTellsWhoLacksItAndWhy() {
        Instant stored = clock.instant();
        publish(event("good"), new NewRow("bad", "t", "d", "{\"n\":2}", Map.of("a", "b"), "k", null, false));
        publish(event("behind", "k"));
        clock.advance(Duration.ofSeconds(7));
        node(Listener.named("audit"), Listener.failingOn("bad")).drain();

        OutboxRow row = admin().find(failed(), 10).get(0);
        EventEnvelope event = admin().event(row.id()).orElseThrow();

        assertThat(row)
                .extracting(OutboxRow::status, OutboxRow::eventId, OutboxRow::eventType, OutboxRow::attempts)
                .containsExactly(FAILED, "bad", "t", 3);
        assertThat(row.partitionKey()).contains("k");
        assertThat(row.error()).contains("listener: java.lang.IllegalStateException: no good");
        assertThat(row.deliveredTo()).containsExactly("audit");
        assertThat(row.storedAt()).isEqualTo(stored);
        assertThat(row.settledAt()).contains(clock.instant());
        assertThat(event.payload()).isEqualTo("{\"n\":2}");
        assertThat(event.headers()).containsEntry("a", "b");
        assertThat(admin().event(row.id() + 100)).isEmpty();
        assertThat(admin().counts())
                .extracting(
                        OutboxCounts::pending,
                        OutboxCounts::failed,
                        OutboxCounts::published,
                        OutboxCounts::oldestPending)
                .containsExactly(1L, 1L, 1L, Duration.ofSeconds(7));
    }

    @Test
    void everyConditionNarrowsTheSearch() {
        publish(event("a", "k"), event("b", "k"), event("c", "K"));
        node(Listener.failingOn("b")).drain();
        clock.advance(Duration.ofMinutes(1));
        Instant later = clock.instant();
        publish(event("d", "k"), new NewRow("e", "it's ?%", "d", "{}", Map.of(), null, later.plusSeconds(9), false));
        publish(event("f"));

        assertThat(found(all())).containsExactly("f", "e", "d", "c", "b", "a");
        assertThat(found(all().withStatus(PENDING))).containsExactly("f", "e", "d");
        assertThat(found(all().withStatus(PUBLISHED))).containsExactly("c", "a");
        assertThat(found(all().withPartitionKey("k"))).containsExactly("d", "b", "a");
        assertThat(found(failed().withPartitionKey("k"))).containsExactly("b");
        assertThat(found(all().withEventId("b"))).containsExactly("b");
        assertThat(found(all().withEventId("B"))).isEmpty();
        assertThat(found(failed().withEventId("a"))).isEmpty();
        assertThat(found(all().withEventId("a").withPartitionKey("K"))).isEmpty();
        assertThat(found(all().withEventType("it's ?%"))).containsExactly("e");
        assertThat(found(all().withStoredFrom(later))).containsExactly("f", "e", "d");
        assertThat(found(all().withStoredBefore(later))).containsExactly("c", "b", "a");
        assertThat(found(all().withIdAbove(id("b")).withIdBelow(id("e")))).containsExactly("d", "c");
        for (OutboxFilter filter : List.of(all(), all().withStatus(PENDING), all().withPartitionKey("k"))) {
            assertThat(pageByPage(filter)).isEqualTo(found(filter));
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> admin().find(all(), 1001))
                .withMessageContaining("limit");
    }

    private List<String> pageByPage(OutboxFilter filter) {
        List<String> seen = new ArrayList<>();
        List<OutboxRow> page = admin().find(filter, 2);
        while (!page.isEmpty()) {
            page.forEach(row -> seen.add(row.eventId()));
            page = admin().find(filter.withIdBelow(page.get(page.size() - 1).id()), 2);
        }
        return seen;
    }

    @Test
    void aSearchGoesOnPastWindowsWithoutAMatch() throws SQLException {
        publish(new NewRow("needle", "rare", "d", "{}", Map.of(), null, null, false));
        fill(Search.WINDOW + 1);
        Finder finder = admin().finder();
        OutboxFilter rare = all().withEventType("rare");

        Page<RowState> first = finder.page(finder.select(rare, null), 10, 1);

        assertThat(first.found()).isEmpty();
        assertThat(found(rare.withIdBelow(first.rest().below()))).containsExactly("needle");
        assertThat(found(rare.withStatus(PENDING))).containsExactly("needle");
        assertThat(finder.count(finder.select(all(), null), IdSpan.oldestFirst(all()))
                        .count())
                .isEqualTo(db.count("1 = 1"));
    }

    private void fill(int atLeast) {
        publish(event("hay"));
        for (int rows = 1; rows < atLeast; rows *= 2) {
            db.update("INSERT INTO firefly_eda_outbox (destination, channel, event_type, payload, headers, event_id)"
                    + " SELECT destination, channel, event_type, payload, headers, event_id FROM firefly_eda_outbox"
                    + " WHERE event_id = 'hay'");
        }
    }

    @Test
    void eachKindOfWaitIsToldFromTheOthers() throws SQLException {
        publish(
                event("retried", "k"),
                event("behind", "k"),
                event("retried-without-key"),
                delayed("delayed", clock.instant().plusSeconds(60)));
        TestNode node = node(Listener.doing(event -> {
            throw new IllegalStateException("no good");
        }));
        node.backoff = Duration.ofMinutes(1);
        node.drain();
        publish(event("leased"));
        node.stepUntil(() -> db.count("claimed_by IS NOT NULL") == 1);
        publish(event("due"));
        Finder finder = admin().finder();
        List<RowState> oldestLast =
                finder.page(finder.select(all(), null), 10, 1).found();

        assertThat(oldestLast)
                .extracting(row -> row.phase(clock.instant()))
                .containsExactly(
                        RowState.Phase.DUE,
                        RowState.Phase.LEASED,
                        RowState.Phase.DELAYED,
                        RowState.Phase.PUT_OFF,
                        RowState.Phase.BEHIND_KEY,
                        RowState.Phase.PUT_OFF);
        for (RowState row : oldestLast) {
            assertThat(node.store().hasDelayed(row.stored().eventId(), clock.instant()))
                    .as("in SQL, of %s", row)
                    .isEqualTo(row.wasDelayedByItsWriter());
        }
    }

    @Test
    void aRowWithOnlyTheDatabasesTimestampIsFoundFromItsVerySecond() {
        publish(event("e"));
        db.update("UPDATE firefly_eda_outbox SET stored_at = NULL");
        Instant stored = admin().find(all(), 1).get(0).storedAt();

        assertThat(found(all().withStoredFrom(stored.truncatedTo(ChronoUnit.SECONDS))))
                .containsExactly("e");
        assertThat(found(all().withStoredBefore(stored.truncatedTo(ChronoUnit.SECONDS))))
                .isEmpty();
    }

    @Test
    void aRowThatWasFailedByHandIsFound() {
        publish(new NewRow(
                "delayed", "t", "d", "{}", Map.of(), null, clock.instant().plusSeconds(60), false));
        fail("delayed", "by hand");

        assertThat(found(failed())).containsExactly("delayed");
    }

    @Test
    void laraFlysRowsShowTheIdThatSubscribersSee() {
        db.insertAsLaraFly("OrderPlaced", "{\"eventId\":\"from-php\",\"occurredAt\":1}", "{}");
        db.insertAsLaraFly("Bare", "[]", "{}");
        List<String> beforeAnyClaim = found(all());
        for (String eventId : beforeAnyClaim) {
            assertThat(found(all().withEventId(eventId))).containsExactly(eventId);
        }
        Listener failing = Listener.doing(event -> {
            throw new IllegalStateException("no good");
        });
        node(failing).drain();

        assertThat(found(failed())).hasSize(2).hasSameElementsAs(failing.ids()).isEqualTo(beforeAnyClaim);
        for (String eventId : found(failed())) {
            assertThat(found(all().withEventId(eventId))).containsExactly(eventId);
        }
    }

    @Test
    void errorsThatDifferOnlyInNumbersAreOneGroup() throws SQLException {
        publish(event("a"), event("b"), event("c"), event("d"), event("fine"));
        fail("a", "mail-v1: no address for order 17");
        fail("b", "mail-v1: no address for order 6f1c2a9e-3b47-4d0a-9c55-e2b8a41f7d03");
        fail("c", "mail-v2: no address for order 17");
        fail("d", null);
        Finder finder = admin().finder();

        List<ErrorGroup> groups =
                finder.errors(IdSpan.newestFirst(all()), windows -> windows < 1).found();

        assertThat(groups)
                .extracting(ErrorGroup::count, group -> group.newest().id())
                .containsExactly(tuple(2L, id("b")), tuple(1L, id("d")), tuple(1L, id("c")));
        assertThat(finder.page(finder.select(failed(), groups.get(0).cause()), 10, 1)
                        .found())
                .extracting(RowState::id)
                .containsExactly(id("b"), id("a"));
    }

    @Test
    void blockedKeysComeWithTheirBlockerAndTheLongestQueueFirst() throws SQLException {
        publish(events("short", 2, "short"));
        publish(events("long", 4, "long"));
        publish(events("free", 3, "free"));
        node(Listener.doing(event -> {
                    if (List.of("short0", "long0").contains(event.eventId())) {
                        throw new IllegalStateException("no good");
                    }
                }))
                .drain();

        assertThat(admin().finder().blockedKeys(10, name -> true))
                .containsExactly(
                        new BlockedKey("long", 3, RowRef.inOutbox(id("long0"))),
                        new BlockedKey("short", 1, RowRef.inOutbox(id("short0"))));
    }
}
