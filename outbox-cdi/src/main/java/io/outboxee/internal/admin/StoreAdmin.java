package io.outboxee.internal.admin;

import io.outboxee.EventEnvelope;
import io.outboxee.OutboxAdmin;
import io.outboxee.OutboxCounts;
import io.outboxee.OutboxFilter;
import io.outboxee.OutboxRow;
import io.outboxee.internal.admin.Repairer.Action;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.store.Work;
import io.outboxee.internal.store.admin.SearchableStore;
import io.outboxee.internal.store.admin.Selection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** All that an operator can do to one store: the public {@link OutboxAdmin}, and its parts for the console. */
public final class StoreAdmin implements OutboxAdmin {

    private static final int TO_THE_END = Integer.MAX_VALUE;

    private final SearchableStore store;
    private final List<SearchableStore> all;
    private final Finder finder;
    private final Repairer repairer;
    private final Eraser eraser;
    private final Clock clock;
    private final Function<String, StoreAdmin> byConnection;

    /** The second argument has all of the application's stores. */
    public StoreAdmin(
            SearchableStore store,
            List<? extends SearchableStore> all,
            Finder finder,
            Repairer repairer,
            Eraser eraser,
            Clock clock,
            Function<String, StoreAdmin> byConnection) {
        this.store = store;
        this.all = List.copyOf(all);
        this.finder = finder;
        this.repairer = repairer;
        this.eraser = eraser;
        this.clock = clock;
        this.byConnection = byConnection;
    }

    public String name() {
        return store.name();
    }

    public Finder finder() {
        return finder;
    }

    public Repairer repairer() {
        return repairer;
    }

    @Override
    public OutboxCounts counts() {
        return run(store::counts);
    }

    @Override
    public List<OutboxRow> find(OutboxFilter filter, int limit) {
        if (limit < 1 || limit > MAX_PAGE_SIZE) {
            throw new IllegalArgumentException("limit is " + limit + ", but must be from 1 to " + MAX_PAGE_SIZE);
        }

        return run(() -> {
            List<OutboxRow> rows = new ArrayList<>();
            Selection selection = finder.select(filter, null);
            for (RowState row : finder.page(selection, limit, TO_THE_END).found()) {
                rows.add(describe(row, finder.eventId(row), deliveredTo(row, selection)));
            }
            return List.copyOf(rows);
        });
    }

    @Override
    public Optional<EventEnvelope> event(long id) {
        return run(() -> {
            Optional<RowState> row = finder.row(id);
            return row.isEmpty() ? Optional.empty() : Optional.of(finder.open(row.get()));
        });
    }

    @Override
    public boolean replay(long id) {
        return repair(Action.REPLAY, List.of(id)) > 0;
    }

    @Override
    public long replay(OutboxFilter filter) {
        return repair(Action.REPLAY, filter.status().isEmpty() ? filter.withStatus(OutboxRow.Status.FAILED) : filter);
    }

    @Override
    public boolean discard(long id) {
        return repair(Action.DISCARD, List.of(id)) > 0;
    }

    @Override
    public long discardAll(Collection<Long> ids) {
        return repair(Action.DISCARD, ids);
    }

    @Override
    public long discard(OutboxFilter filter) {
        return repair(Action.DISCARD, filter);
    }

    @Override
    public long purgePublished(Duration olderThan) {
        return run(() -> store.purgePublished(cutoff(olderThan), new Throttle()::pause));
    }

    @Override
    public long purgeInbox(Duration olderThan) {
        return run(() -> store.purgeInbox(cutoff(olderThan), all, new Throttle()::pause));
    }

    private Instant cutoff(Duration olderThan) {
        if (olderThan.isNegative()) {
            throw new IllegalArgumentException("olderThan is " + olderThan + ", but must not be negative");
        }
        Instant now = clock.instant();
        return olderThan.compareTo(Duration.between(Instant.EPOCH, now)) < 0 ? now.minus(olderThan) : Instant.EPOCH;
    }

    @Override
    public long erase(String subject) {
        return eraser.erase(subject);
    }

    @Override
    public OutboxAdmin on(String connection) {
        return byConnection.apply(connection);
    }

    private long repair(Action action, OutboxFilter filter) {
        return run(() -> {
            Selection selection = finder.select(filter, null);
            action.check(selection);
            LongAdder changed = new LongAdder();
            repairer.repair(action, finder.snapshot(selection), TO_THE_END, events -> changed.add(events.size()));
            return changed.sum();
        });
    }

    private long repair(Action action, Collection<Long> ids) {
        return run(() -> {
            List<Match> picked = new ArrayList<>();
            Selection any = finder.select(OutboxFilter.all(), null);
            for (long id : ids) {
                finder.event(any, id).ifPresent(event -> picked.add(event.match()));
            }
            LongAdder changed = new LongAdder();
            repairer.repair(action, picked, events -> changed.add(events.size()));
            return changed.sum();
        });
    }

    private <T> T run(Work<T> work) {
        try {
            return work.run();
        } catch (SQLException failure) {
            throw new IllegalStateException(
                    "The outbox on " + LogText.quote(store.name()) + " could not be read or changed", failure);
        }
    }

    /** A published row has no note, so the registrations must tell which listeners of a subscription have had it. */
    private static List<String> deliveredTo(RowState row, Selection selection) {
        return selection
                .filter()
                .subscription()
                .filter(name -> row.status() == Status.PUBLISHED)
                .map(name -> row.discardedFrom().contains(name)
                        ? List.<String>of()
                        : selection.registry().listenersOffered(name, row))
                .orElseGet(() -> DeliveryNote.parse(row.stored().delivery()).done());
    }

    private static OutboxRow describe(RowState row, String eventId, List<String> deliveredTo) {
        StoredRow stored = row.stored();
        return OutboxRow.builder()
                .id(row.id())
                .status(OutboxRow.Status.valueOf(row.status().name()))
                .eventId(eventId)
                .eventType(stored.eventType())
                .destination(stored.destination())
                .partitionKey(stored.key() == null ? stored.keyOnceDue() : stored.key())
                .dueAt(row.status() == Status.PENDING && row.claimedBy() == null ? row.dueAt() : null)
                .attempts(stored.attempts())
                .error(row.error())
                .deliveredTo(deliveredTo)
                .discardedFrom(row.discardedFrom())
                .storedAt(stored.storedAt())
                .settledAt(row.settledAt())
                .build();
    }
}
