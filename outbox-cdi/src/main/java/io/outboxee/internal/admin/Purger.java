package io.outboxee.internal.admin;

import io.outboxee.OutboxFilter;
import io.outboxee.internal.payload.PayloadCodec;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.admin.IdSpan;
import io.outboxee.internal.store.admin.InboxEntry;
import io.outboxee.internal.store.admin.Page;
import io.outboxee.internal.store.admin.SearchableStore;
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Deletes what is old from one store, in short batches. Any number of nodes may do so at once. */
public final class Purger {

    // Event ids are random, so each deleted row dirties an index page of its own.
    private static final int BATCH = 100;
    // How many of LaraFly's untried rows protect their inbox entries. Normally only a tried row has an entry. But rows
    // that an earlier release handed back at shutdown look untried, and those are the oldest of the backlog.
    private static final int HEAD_OF_BACKLOG = 500;

    private final SearchableStore store;
    private final List<SearchableStore> outboxes;
    private final Clock clock;

    /** The outboxes are all of the application's: a listener's inbox need not be where its events are. */
    public Purger(SearchableStore store, List<? extends SearchableStore> outboxes, Clock clock) {
        this.store = store;
        this.outboxes = List.copyOf(outboxes);
        this.clock = clock;
    }

    public long published(Duration olderThan) throws SQLException {
        Instant cutoff = cutoff(olderThan);
        Throttle throttle = new Throttle();
        long deleted = 0;
        IdSpan rest = IdSpan.oldestFirst(OutboxFilter.all());
        while (true) {
            Page<Long> step = store.purge().publishedBefore(cutoff, rest, BATCH);
            deleted += step.found().isEmpty() ? 0 : store.purge().deletePublished(step.found());
            rest = step.rest();
            if (rest == null) {
                return deleted;
            }
            throttle.pause();
        }
    }

    public long inbox(Duration olderThan) throws SQLException {
        Instant cutoff = cutoff(olderThan);
        if (store.purge().inboxEntries(Instant.EPOCH, cutoff, 1).isEmpty()) {
            return 0;
        }
        Set<String> derived = unfinishedDerivedIds();
        Throttle throttle = new Throttle();
        long deleted = 0;
        Instant from = Instant.EPOCH;
        int limit = BATCH;
        while (true) {
            List<InboxEntry> entries = store.purge().inboxEntries(from, cutoff, limit);
            Set<String> needed = unfinished(entries, derived);
            List<InboxEntry> spent = entries.stream()
                    .filter(entry -> !needed.contains(entry.eventId()))
                    .toList();
            deleted += store.purge().deleteFromInbox(spent, cutoff);
            if (entries.size() < limit) {
                return deleted;
            }
            // Entries that are kept and share the last one's millisecond are read again. The next batch grows by their
            // number, or it might never get past them.
            Instant last = entries.get(limit - 1).madeAt();
            long staying = entries.stream()
                    .filter(entry -> entry.madeAt().equals(last) && needed.contains(entry.eventId()))
                    .count();
            from = last;
            limit = BATCH + (int) staying;
            throttle.pause();
        }
    }

    private Set<String> unfinished(List<InboxEntry> entries, Set<String> derived) throws SQLException {
        Set<String> eventIds = entries.stream().map(InboxEntry::eventId).collect(Collectors.toSet());
        Set<String> unfinished = new HashSet<>(eventIds);
        unfinished.retainAll(derived);
        for (SearchableStore outbox : outboxes) {
            outbox.table(Registry.OUTBOX).inTransaction(rows -> rows.rowsOfEvents(eventIds)).stream()
                    .filter(row -> row.status() != Status.PUBLISHED)
                    .forEach(row ->
                            unfinished.add(Objects.requireNonNull(row.stored().eventId())));
        }
        return unfinished;
    }

    private Set<String> unfinishedDerivedIds() throws SQLException {
        Set<String> eventIds = new HashSet<>();
        for (SearchableStore outbox : outboxes) {
            new Finder(outbox, PayloadCodec.standard()::read)
                    .forEachDerivedId(HEAD_OF_BACKLOG, (eventId, rowId) -> eventIds.add(eventId));
        }
        return eventIds;
    }

    private Instant cutoff(Duration olderThan) {
        if (olderThan.isNegative()) {
            throw new IllegalArgumentException("olderThan is " + olderThan + ", but must not be negative");
        }
        Instant now = clock.instant();
        return olderThan.compareTo(Duration.between(Instant.EPOCH, now)) < 0 ? now.minus(olderThan) : Instant.EPOCH;
    }
}
