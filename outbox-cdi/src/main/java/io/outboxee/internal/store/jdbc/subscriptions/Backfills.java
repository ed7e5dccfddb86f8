package io.outboxee.internal.store.jdbc.subscriptions;

import io.outboxee.internal.model.Backfill;
import io.outboxee.internal.model.DeliveryNote;
import io.outboxee.internal.model.Registry;
import io.outboxee.internal.model.RowState;
import io.outboxee.internal.model.StoredRow;
import io.outboxee.internal.model.SubscriptionState;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** Copies an outbox's history to one subscription. A step and its cursor commit together, so any node can go on. */
final class Backfills {
    private final Database database;
    private final RegistryTable table;

    Backfills(Database database, RegistryTable table) {
        this.database = database;
        this.table = table;
    }

    boolean begin(String name, Instant since, Instant now) throws SQLException {
        return database.inOwnTransaction(session -> session.atomically(() -> {
            // Two backfills must not reserve the same ids.
            for (String each : table.read(session).names()) {
                table.lock(session, each);
            }
            Registry registry = table.read(session);
            if (registry.find(name).filter(state -> state.backfill() == null).isEmpty()) {
                return false;
            }
            long lowest = session.numbers(Sql.of("SELECT MIN(id) FROM " + new CopyTable(session).name()))
                    .get(0);
            for (SubscriptionState other : registry.subscriptions()) {
                lowest = other.backfill() == null
                        ? lowest
                        : Math.min(lowest, other.backfill().idOffset());
            }
            long lastId = session.numbers(Sql.of("SELECT MAX(id) FROM " + session.table()))
                    .get(0);
            table.setBackfill(session, name, Backfill.begin(since, lastId, lowest, now));
            return true;
        }));
    }

    OptionalInt step(String name, Instant now) throws SQLException {
        return database.inOwnTransaction(session -> session.atomically(() -> {
            table.lock(session, name);
            SubscriptionState state = table.read(session).find(name).orElse(null);
            Backfill backfill = state == null ? null : state.backfill();
            return state == null || backfill == null
                    ? OptionalInt.empty()
                    : OptionalInt.of(step(session, state, backfill, now));
        }));
    }

    private int step(Session session, SubscriptionState state, Backfill backfill, Instant now) throws SQLException {
        Dialect dialect = session.dialect();
        Sql next = session.from(
                Index.PRIMARY,
                "id > ? AND id <= ? AND ? ORDER BY id",
                backfill.cursor(),
                backfill.lastId(),
                Session.filter(Rows.HAS_KNOWN_STATUS));
        List<RowState> rows =
                session.query(dialect.first(SubscriptionStore.STEP, Rows.stateColumns(session), next), Rows::state);
        List<StoredRow> wanted = rows.stream()
                .filter(backfill::covers)
                .map(RowState::stored)
                .filter(row -> state.copyOf(row).isPresent())
                .toList();
        CopyTable copies = new CopyTable(session);
        Map<List<Object>, Long> waiting = waiting(copies, state.name(), wanted);
        List<StoredRow> lacking = new ArrayList<>();
        Map<DeliveryNote, List<Long>> renewed = new HashMap<>();
        for (StoredRow row : wanted) {
            Long copyId = waiting.get(List.<Object>of(row.id(), String.valueOf(row.eventId())));
            if (copyId == null) {
                lacking.add(row);
            } else {
                renewed.computeIfAbsent(state.copyOf(row).orElseThrow().note(), unused -> new ArrayList<>())
                        .add(copyId);
            }
        }
        // A copy that waits may be for fewer listeners than the history is.
        for (Map.Entry<DeliveryNote, List<Long>> each : renewed.entrySet()) {
            copies.of(null)
                    .updateByIds(
                            each.getValue(),
                            Sql.of("delivery = ?", each.getKey().toJson()),
                            Sql.of("claimed_by IS NULL"));
        }
        copies.identify(lacking);
        copies.insert(
                lacking.stream().flatMap(row -> state.copyOf(row).stream()).toList(), backfill.idOffset(), now);
        table.setBackfill(
                session,
                state.name(),
                rows.size() < SubscriptionStore.STEP
                        ? null
                        : new Backfill(
                                backfill.since(),
                                rows.get(rows.size() - 1).id(),
                                backfill.lastId(),
                                backfill.idOffset(),
                                now));
        return lacking.size();
    }

    /**
     * The subscription's copies of these rows, by outbox id and event id, as an outbox id alone may have been reused. One
     * that is leased does not count: it may be finished before the history begins.
     */
    private static Map<List<Object>, Long> waiting(CopyTable copies, String name, List<StoredRow> rows)
            throws SQLException {
        if (rows.isEmpty()) {
            return Map.of();
        }
        Session all = copies.of(null);
        Sql sameRows = all.from(
                Index.OUTBOX,
                "outbox_id >= ? AND outbox_id <= ? AND ?",
                rows.get(0).id(),
                rows.get(rows.size() - 1).id(),
                Session.filter(Sql.of("subscription = ? AND claimed_by IS NULL", name)));
        Map<List<Object>, Long> waiting = new HashMap<>();
        all.query(
                        Sql.of("SELECT outbox_id, event_id, id ?", sameRows),
                        row -> Map.entry(List.<Object>of(row.getLong(1), row.getString(2)), row.getLong(3)))
                .forEach(copy -> waiting.put(copy.getKey(), copy.getValue()));
        return waiting;
    }
}
