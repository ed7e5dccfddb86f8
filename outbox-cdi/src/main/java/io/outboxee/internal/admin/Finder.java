package io.outboxee.internal.admin;

import io.outboxee.EventEnvelope;
import io.outboxee.OutboxFilter;
import io.outboxee.internal.config.SubscriptionName;
import io.outboxee.internal.consume.Envelopes;
import io.outboxee.internal.row.RowRef;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.admin.BlockedKey;
import io.outboxee.internal.store.admin.IdSpan;
import io.outboxee.internal.store.admin.Page;
import io.outboxee.internal.store.admin.SearchableStore;
import io.outboxee.internal.store.admin.Selection;
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds, counts and groups the rows of one store. */
public final class Finder {

    private final SearchableStore store;
    private final Envelopes envelopes;

    public Finder(SearchableStore store, EventEnvelope.Decoder decoder) {
        this.store = store;
        envelopes = new Envelopes(store, decoder);
    }

    /**
     * The rows that match a filter and, if one is given, have an error of that cause.
     *
     * @throws IllegalArgumentException if the filter names a subscription that is not known
     */
    public Selection select(OutboxFilter filter, @Nullable String cause) throws SQLException {
        Registry registry = registry();
        String name = filter.subscription().orElse(null);
        if (name != null && registry.find(name).isEmpty()) {
            Roster.read(store.subscriptions()).known(name, List.of());
        }
        List<Long> derived = new ArrayList<>();
        if (filter.eventId().isPresent()) {
            store.search().forEachDerivedId(Integer.MAX_VALUE, (eventId, rowId) -> {
                if (eventId.equals(filter.eventId().get())) {
                    derived.add(rowId);
                }
            });
        }
        return new Selection(filter, cause, derived, registry);
    }

    /** The newest matches. After the given number of windows it stops short, and says where to go on. */
    public Page<RowState> page(Selection selection, int limit, int windows) throws SQLException {
        Page<Listed> page = list(selection, IdSpan.newestFirst(selection.filter()), limit, done -> done < windows);
        return new Page<>(page.found().stream().map(Listed::row).toList(), page.rest());
    }

    /** The first matches in a span. The predicate is given the windows read so far, and may stop it short. */
    public Page<Listed> list(Selection selection, IdSpan span, int limit, IntPredicate goOn) throws SQLException {
        List<Listed> found = new ArrayList<>();
        IdSpan rest = new EventSearch(store.search(), selection, false).walk(span, limit, goOn, found::add);
        return new Page<>(found.subList(0, Math.min(limit, found.size())), rest);
    }

    /**
     * Counts the matches in a span that goes oldest first. If the selection has a status, it also takes a snapshot for
     * a replay or a discard. It then leaves out the outbox rows that the selection's subscription shares with others,
     * because a discard would delete those for all of them.
     */
    public Counted count(Selection selection, IdSpan span) throws SQLException {
        boolean forAChange = selection.status().isPresent();
        LongAdder count = new LongAdder();
        List<String> batches = new ArrayList<>();
        List<Match> batch = new ArrayList<>();
        new EventSearch(store.search(), selection, forAChange).walk(span, Long.MAX_VALUE, windows -> true, event -> {
            count.increment();
            if (forAChange) {
                batch.add(event.match());
            }
            if (batch.size() == Snapshot.BATCH) {
                batches.add(Snapshot.pack(batch));
                batch.clear();
            }
        });
        if (!batch.isEmpty()) {
            batches.add(Snapshot.pack(batch));
        }
        return new Counted(count.sum(), new Snapshot(batches));
    }

    /** The rows that match now. Those written while it looks are left out. */
    public Snapshot snapshot(Selection selection) throws SQLException {
        return count(selection, IdSpan.oldestFirst(selection.filter()).upTo(lastId()))
                .rows();
    }

    /**
     * Groups the failed rows of a span that goes newest first by their cause, the largest group first. An event that has
     * failed twice with the same cause in one subscription counts once.
     */
    public Page<ErrorGroup> errors(IdSpan span, IntPredicate goOn) throws SQLException {
        Selection failed = select(OutboxFilter.failed(), null);
        Map<ErrorCause, ErrorGroup> groups = new LinkedHashMap<>();
        IdSpan rest = new EventSearch(store.search(), failed, false).walk(span, Long.MAX_VALUE, goOn, event -> {
            Map<ErrorCause, RowState> causes = new HashMap<>();
            event.rows().forEach(row -> causes.putIfAbsent(ErrorCause.of(row, failed.registry()), row));
            causes.forEach((cause, row) -> groups.computeIfAbsent(
                            cause.group(), shared -> new ErrorGroup(shared, row, new HashMap<>()))
                    .messages()
                    .merge(cause, 1L, Long::sum));
        });
        return new Page<>(
                groups.values().stream()
                        .sorted(Comparator.comparingLong(ErrorGroup::count).reversed())
                        .toList(),
                rest);
    }

    /** The outbox row with this id, if it is still there, and every copy under it. They lack their payloads. */
    public List<RowState> deliveries(long id) throws SQLException {
        return store.search().rowsOf(List.of(id));
    }

    /** The row that represents an event: the first of its rows that has its worst status. */
    public Optional<RowState> row(long id) throws SQLException {
        return event(select(OutboxFilter.all(), null), id).map(Listed::row);
    }

    /** The event with this outbox id. If the database has reused the id, that is the one with the worst status. */
    Optional<Listed> event(Selection all, long id) throws SQLException {
        List<Listed> events = new EventSearch(store.search(), all, false).among(List.of(id), true);
        Status worst = events.stream().map(event -> event.row().status()).reduce(Status.PUBLISHED, Status::orWorse);
        return events.stream().filter(event -> event.row().status() == worst).findFirst();
    }

    /** Reads the given rows, leaving out any that have been deleted. */
    public Map<RowRef, RowState> rows(List<RowRef> refs) throws SQLException {
        Map<RowRef, RowState> found = new HashMap<>();
        for (List<RowRef> together :
                refs.stream().collect(Collectors.groupingBy(RowRef::table)).values()) {
            RowRef any = together.get(0);
            store
                    .table(any.table())
                    .inTransaction(
                            rows -> rows.read(together.stream().map(RowRef::id).toList()))
                    .stream()
                    .map(row -> row.in(any.queue()))
                    .forEach(row -> found.put(row.ref(), row));
        }
        return found;
    }

    /**
     * The keys that a failed row blocks, those with the most waiting rows first. A key is listed once for each queue in
     * which it is blocked.
     */
    public List<BlockedKey> blockedKeys(int limit, Predicate<String> blocksOnFailure) throws SQLException {
        Roster roster = Roster.read(store.subscriptions());
        List<BlockedKey> keys = new ArrayList<>();
        if (roster.registry().blocksOnFailure(Registry.OUTBOX, blocksOnFailure)) {
            keys.addAll(store.search().blockedKeys(null, limit));
        }
        for (String queue : roster.withCopies()) {
            if (roster.registry().blocksOnFailure(queue, blocksOnFailure)) {
                keys.addAll(store.search().blockedKeys(queue, limit));
            }
        }
        return keys.stream()
                .sorted(Comparator.comparingLong(BlockedKey::waiting).reversed())
                .limit(limit)
                .toList();
    }

    public Registry registry() throws SQLException {
        return store.subscriptions().registry();
    }

    public long lastId() throws SQLException {
        return store.subscriptions().lastOutboxId();
    }

    /** The event as its subscription gets it. For an outbox row that several share, that is the first of them by name. */
    public EventEnvelope open(RowState row) throws SQLException {
        Registry registry = registry();
        String queue = row.queue();
        List<String> names = queue == null
                ? registry.subscriptionsWanting(row.stored().eventType())
                : List.of(registry.subscriptionOf(queue));
        return envelopes.openAnyhow(
                row.ref().table(),
                row.stored(),
                names.isEmpty() ? SubscriptionName.DEFAULT : names.get(0),
                row.stored().attempts());
    }

    public String eventId(RowState row) throws SQLException {
        String stored = row.stored().eventId();
        return stored != null
                ? stored
                : envelopes
                        .openAnyhow(Registry.OUTBOX, row.stored(), SubscriptionName.DEFAULT, 0)
                        .eventId();
    }

    /** An event in a list, with its matching rows. The first stands for it. */
    public record Listed(List<RowState> rows) {

        public RowState row() {
            return rows.get(0);
        }

        public Match match() {
            return new Match(
                    row().id(), row().status(), rows.stream().map(RowState::ref).toList());
        }
    }

    /** How many events match, and which. */
    public record Counted(long count, Snapshot rows) {}
}
