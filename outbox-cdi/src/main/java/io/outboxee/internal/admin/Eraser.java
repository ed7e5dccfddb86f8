package io.outboxee.internal.admin;

import io.outboxee.IncompleteErasure;
import io.outboxee.OutboxAdmin;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.payload.PersonalData;
import io.outboxee.internal.row.ErasureMarks;
import io.outboxee.internal.row.EventIds;
import io.outboxee.internal.row.InboundMarks;
import io.outboxee.internal.row.ReceivedRow;
import io.outboxee.internal.row.RowJson;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.row.Subject;
import io.outboxee.internal.store.Erasure;
import io.outboxee.internal.store.Store;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.internal.subscription.registry.SubscriptionState;
import io.outboxee.internal.write.inbox.Identity;
import jakarta.json.JsonException;
import jakarta.json.bind.JsonbException;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Does {@link OutboxAdmin#erase}, on all the stores of an application. */
public final class Eraser {
    private static final System.Logger LOG = System.getLogger(Eraser.class.getName());

    private static final int BATCH = 100;

    // A step or a walk is repeated only while others move, copy or erase the subject's own rows.
    private static final int MOST_REPEATS = 100;

    private final List<Store> stores;
    private final PersonalData personal;

    public Eraser(List<? extends Store> stores, PersonalData personal) {
        this.stores = List.copyOf(stores);
        this.personal = personal;
    }

    public long erase(String whose) {
        Subject subject = new Subject(whose);
        long count = 0;
        Map<String, List<Long>> inDoubt = new LinkedHashMap<>();
        for (Store store : stores) {
            try {
                Tally tally = eraseIn(store, subject);
                count += tally.events.size();
                if (!tally.inDoubt.isEmpty()) {
                    inDoubt.put(store.name(), List.copyOf(tally.inDoubt));
                }
            } catch (SQLException failure) {
                throw new IllegalStateException(
                        "The erasure is incomplete, as the outbox on " + LogText.quote(store.name())
                                + " could not be read or changed. Call it again",
                        failure);
            }
        }
        LOG.log(Level.INFO, "Erased the personal values of " + count + " events");
        if (!inDoubt.isEmpty()) {
            throw new IncompleteErasure(count, inDoubt);
        }
        return count;
    }

    /**
     * The outbox comes first, so that copies which are made of its rows later are already erased. A copy may also be made of
     * a copy, just before that one is erased and behind the end of the walk. So the copies are walked until no payload changes.
     */
    private Tally eraseIn(Store store, Subject subject) throws SQLException {
        Tally tally = new Tally();
        walk(store.erasure(), false, subject, tally);
        for (int walks = 0; walks < MOST_REPEATS; walks++) {
            long before = tally.changedPayloads;
            awaitCopying(store);
            walk(store.erasure(), true, subject, tally);
            if (tally.changedPayloads == before) {
                return tally;
            }
        }
        throw new SQLException("New copies keep coming while they are erased");
    }

    /**
     * A settlement locks the row that it copies, so erasing that row has waited for it. A backfill or a rebuild locks only
     * its subscription, so taking that lock waits for the copies that it has begun.
     */
    private static void awaitCopying(Store store) throws SQLException {
        for (SubscriptionState subscription : store.subscriptions().registry().subscriptions()) {
            store.table(Registry.OUTBOX)
                    .inTransaction(rows -> rows.atomically(() -> {
                        rows.lockSubscription(subscription.name());
                        return subscription;
                    }));
        }
    }

    /**
     * A row that has vanished may have moved to a higher id in the same step, and one that has changed has been erased for
     * another subject. So a step is repeated until it has met neither.
     */
    private void walk(Erasure table, boolean copies, Subject subject, Tally tally) throws SQLException {
        int repeats = 0;
        // The copies of an earlier release's backfill have negative ids.
        OptionalLong after = OptionalLong.of(Long.MIN_VALUE);
        while (after.isPresent()) {
            Erasure.Step step = table.candidates(copies, after.getAsLong(), subject, personal.upcastTypes());
            boolean whole = true;
            for (int from = 0; from < step.ids().size(); from += BATCH) {
                List<Long> ids = step.ids().subList(from, Math.min(step.ids().size(), from + BATCH));
                whole &= eraseBatch(table, copies, ids, subject, tally);
            }
            repeats = whole ? 0 : repeats + 1;
            if (repeats > MOST_REPEATS) {
                throw new SQLException("The rows keep changing while they are erased");
            }
            after = whole ? step.lastId() : after;
        }
    }

    private boolean eraseBatch(Erasure table, boolean copies, List<Long> ids, Subject subject, Tally tally)
            throws SQLException {
        Throttle throttle = new Throttle();
        List<Erasure.Rewrite> rewrites = new ArrayList<>();
        Map<Long, String> eventIds = new HashMap<>();
        Map<Identity, String> identities = new HashMap<>();
        List<Erasure.Found> rows = table.read(copies, ids);
        boolean whole = rows.size() == ids.size();
        for (Erasure.Found found : rows) {
            StoredRow row = found.row();
            String payload = row.payload() != null
                    ? row.payload()
                    : table.payload(copies, row.id()).orElse(null);
            whole &= payload != null;
            Map<String, String> headers = headersOf(row);
            String erased = payload == null
                    ? null
                    : erased(subject, row, headers, payload, tally).orElse(null);
            if (payload != null && erased != null && (!erased.equals(payload) || mayQuoteAValue(found.error()))) {
                String eventId = EventIds.of(row, payload);
                eventIds.put(row.id(), eventId);
                boolean changes = !erased.equals(payload);
                rewrites.add(new Erasure.Rewrite(row, erased, changes ? marked(row, headers) : row.headers()));
                if (changes) {
                    tally.changedPayloads++;
                    identities.put(Identity.of(row.eventType(), eventId, headers, erased), eventId);
                }
            }
        }
        // The inboxes come first, as a second call would find nothing left to erase. A listener's may be on any store.
        for (Store store : identities.isEmpty() ? List.<Store>of() : stores) {
            store.erasure().forgetPayloads(identities);
        }
        if (!rewrites.isEmpty()) {
            List<Erasure.Rewrite> written = table.rewrite(copies, rewrites);
            written.forEach(each -> tally.events.add(List.of(
                    each.row().outboxId(),
                    Objects.requireNonNull(eventIds.get(each.row().id())))));
            whole &= written.size() == rewrites.size();
            throttle.pause();
        }
        return whole;
    }

    /** Empty if the row is not the subject's. */
    private Optional<String> erased(
            Subject subject, StoredRow row, Map<String, String> headers, String payload, Tally tally) {
        List<String> texts;
        try {
            if (!headers.containsKey(InboundMarks.UNREADABLE)) {
                return tally.note(
                        row, personal.erase(subject, row.eventType(), headers.get(ErasureMarks.FIELDS), payload));
            }
            texts = ReceivedRow.textsOfWrapper(payload).toList();
        } catch (JsonbException | JsonException notJson) {
            texts = List.of(payload);
        }
        Optional<String> emptied = tally.note(row, personal.eraseUnreadable(subject, row.eventType(), texts));
        emptied.ifPresent(unused -> headers.put(InboundMarks.UNREADABLE, "unreadable message, which has been erased"));
        return emptied;
    }

    private static boolean mayQuoteAValue(@Nullable String error) {
        return error != null && !error.equals(ErasureMarks.ERROR) && !error.equals(ErasureMarks.ERROR_WHILE_HELD);
    }

    private static Map<String, String> headersOf(StoredRow row) {
        try {
            return new LinkedHashMap<>(RowJson.scalars(row.headers()));
        } catch (JsonException undecodable) {
            return new LinkedHashMap<>();
        }
    }

    /** The count makes each erasure change the headers, by which a concurrent one knows that its payload is outdated. */
    private static String marked(StoredRow row, Map<String, String> headers) {
        String count = headers.getOrDefault(ErasureMarks.ERASED, "");
        headers.put(ErasureMarks.ERASED, count.matches("\\d{1,18}") ? Long.toString(Long.parseLong(count) + 1) : "1");
        return RowJson.escapedLike(row.headers(), RowJson.tree(RowJson.ofHeaders(headers)));
    }

    /** What an erasure has met in one store. */
    private static final class Tally {
        /** The outbox id and the event id of each event that it has changed. */
        final Set<List<Object>> events = new HashSet<>();

        /** The outbox ids of the events that may keep personal values of the subject. */
        final Set<Long> inDoubt = new TreeSet<>();

        long changedPayloads;

        Optional<String> note(StoredRow row, PersonalData.Erased erased) {
            if (erased.isInDoubt()) {
                inDoubt.add(row.outboxId());
            }
            return erased.payload();
        }
    }
}
