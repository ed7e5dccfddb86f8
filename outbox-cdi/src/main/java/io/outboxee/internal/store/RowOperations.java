package io.outboxee.internal.store;

import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.Copy;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.row.UnfinishedRow;
import io.outboxee.internal.subscription.registry.Backfill;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.internal.subscription.registry.SubscriptionState;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Plain operations on one queue's rows, inside a transaction. None decides anything, and each sees what others have
 * committed by the time that it runs. Whatever takes a token changes only the rows that this token still holds.
 */
public interface RowOperations {

    /** Another queue, in the same transaction. */
    RowOperations of(String queue);

    /** For operations that must commit together, even where each otherwise commits by itself. */
    <T> T atomically(Work<T> work) throws SQLException;

    Registry registry() throws SQLException;

    /** The first rows that are due and the first that are fresh. A store that locks them passes over those that are locked. */
    Window pick(ClaimRequest request) throws SQLException;

    /** Reads each key's first pending rows in delivery order, as many as asked, and if wanted its first failed row. */
    Map<String, List<UnfinishedRow>> firstRows(Map<String, Integer> sizes, boolean withFailed) throws SQLException;

    /** Returns the ids of the rows that no other claim has locked, and locks them if the store has locks. */
    List<Long> lockIfFree(List<Long> ids) throws SQLException;

    /**
     * Leases those of the rows that are fresh, due or parked, and returns them in no order.
     *
     * @param takenOver tells the ids of those whose last lease had run out
     */
    List<StoredRow> lease(List<Long> ids, ClaimRequest request, LongPredicate takenOver) throws SQLException;

    /** The tokens of the leases that other claims have on these keys, and that had not run out when this one began, by key. */
    List<Map.Entry<String, String>> otherLeasesOn(Set<String> keys, ClaimRequest own) throws SQLException;

    /** The rows that are leased under a token until exactly this time. */
    List<UnfinishedRow> leasedBy(String token, Instant until) throws SQLException;

    /** Extends leases to the change's due time, and saves its attempts, error and note. Returns the ids that are held. */
    Set<Long> renew(String token, List<Long> ids, Change progress) throws SQLException;

    /** Returns the ids that the token holds, and keeps others from changing those rows until the transaction ends. */
    Set<Long> lockHeld(String token, List<Long> ids) throws SQLException;

    /** Writes each settlement's change, which ends its lease, and counts the rows. A copy that is finished is deleted. */
    int endLeases(List<Settlement> settlements, Instant now) throws SQLException;

    /** Makes copies of this queue's rows. */
    void copy(List<Copy> copies, Instant now) throws SQLException;

    /** Those of the queues that have any copy, pending or failed. */
    Set<String> withCopies(List<String> queues) throws SQLException;

    /** Whether any queue has a copy. */
    boolean hasAnyCopy() throws SQLException;

    /** Parks the given rows that are fresh or due, so that claims no longer find them. */
    void park(List<Long> ids, Instant now) throws SQLException;

    /** Makes those of the rows that are parked fresh again, and counts them. */
    int unpark(List<Long> ids) throws SQLException;

    boolean hasParkedRows() throws SQLException;

    /** The keys that have parked rows. This reads every parked row. */
    List<String> parkedKeys() throws SQLException;

    /**
     * Finds unleased rows whose wait ends in this period, and that have a key or whose note names an owed listener.
     *
     * @param inNote text that their note must contain
     */
    List<RowState> waiting(Instant from, Instant to, String inNote, int limit) throws SQLException;

    /** Finds failed rows that have a key or whose note names an owed listener, and whose note contains this text. */
    List<RowState> failedAtSubscribers(String inNote, int limit) throws SQLException;

    /** Makes a row due with this note, unless it has changed since it was read. */
    boolean makeDue(RowState row, DeliveryNote note, Instant now) throws SQLException;

    /** Empty if the row is gone. */
    default Optional<RowState> read(long id) throws SQLException {
        return read(List.of(id)).stream().findFirst();
    }

    /** Those of the rows that exist, in no order. */
    List<RowState> read(List<Long> ids) throws SQLException;

    /**
     * The outbox rows of these events, and their copies in all queues, which are read afterwards. Their payloads may be missing.
     *
     * @param withPublished a job that schedules itself under one id leaves any number of those
     */
    List<RowState> rowsOfEvents(Set<String> eventIds, boolean withPublished) throws SQLException;

    /** The first rows that are due at this time or earlier, in that order. It locks none, and includes those that are locked. */
    List<UnfinishedRow> firstDue(Instant time, int limit) throws SQLException;

    /**
     * Replaces delayed outbox rows, all at once and in this order, by fresh ones that have new ids and their {@linkplain
     * StoredRow#keyOnceDue keys}. It passes over rows that are gone or leased.
     */
    void requeue(List<StoredRow> delayed, Instant now) throws SQLException;

    /** Reads payloads that were too large to come with their rows, by id. Those above a size, or gone, are left out. */
    Map<Long, String> payloads(List<Long> ids, int largest) throws SQLException;

    /**
     * A row that could be claimed now, while no node holds any. It stays the same row until somebody claims.
     *
     * @param leaseEnd no live lease ends later
     */
    OptionalLong firstUnattended(Instant now, Instant leaseEnd) throws SQLException;

    /**
     * Returns an id, at least the given one, up to which every pending row is
     * {@linkplain UnfinishedRow#adopted adopted}. Empty if a row up to the given id still needs adopting.
     */
    OptionalLong adoptedUpTo(long id) throws SQLException;

    /** Adopts some of the pending rows up to this id, and a little beyond it. */
    void adopt(long id) throws SQLException;

    /** Adopts exactly these outbox rows, if they need it. */
    void adopt(List<StoredRow> rows) throws SQLException;

    /** The highest id, or 0. */
    long lastId() throws SQLException;

    /** The first rows with an id above one and up to another, whatever their status. They may lack their payloads. */
    List<RowState> between(long afterId, long lastId, int limit) throws SQLException;

    /** The same for the copies in these queues, by their outbox ids. Each says in which queue it is. */
    List<RowState> copiesBetween(List<String> queues, long afterId, long lastId, int limit) throws SQLException;

    /** This queue's copies of one key, pending or failed, up to an outbox row. It reads them all at one moment. */
    List<NotedCopy> copiesOfKey(String key, long lastOutboxId) throws SQLException;

    /** Replaces the note of an unfinished row, unless a claim holds it or its note has changed since it was read. */
    boolean replaceNote(StoredRow row, DeliveryNote note) throws SQLException;

    /** Deletes those of the copies that no claim holds, and counts them. */
    int delete(List<Long> ids) throws SQLException;

    /**
     * Takes the rows whose leases have run out from their claims, which could otherwise still settle them. They count as
     * taken over. Returns the tokens of all other leases.
     */
    Set<String> endExpiredLeases(Instant now) throws SQLException;

    /** Keeps others from changing a subscription until the transaction ends. */
    void lockSubscription(String name) throws SQLException;

    /** Stores the progress of a subscription's backfill, as {@link SubscriptionState#withBackfill} describes. */
    void setBackfill(String subscription, @Nullable Backfill backfill) throws SQLException;
}
