package io.outboxee.internal.store.memory;

import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.Copy;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.ErasureMarks;
import io.outboxee.internal.row.Parking;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.row.UnfinishedRow;
import io.outboxee.internal.store.Erasure;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A row on the heap. Its fields are the table's columns, and its queue's lock guards them. */
final class MemoryRow {
    StoredRow event;
    Status status = Status.PENDING;
    int attempts;

    @Nullable
    String error;

    @Nullable
    String note;

    @Nullable
    String claimedBy;

    @Nullable
    Instant claimedUntil;

    List<String> discardedFrom = List.of();

    /** Set on a copy whose age starts when it was made. */
    @Nullable
    Instant createdAt;

    MemoryRow(StoredRow event, @Nullable Instant dueAt) {
        this.event = event;
        note = event.delivery();
        attempts = event.attempts();
        claimedUntil = dueAt;
    }

    long id() {
        return event.id();
    }

    /** The age of a delayed row starts when it is due. */
    Instant waitingSince() {
        return isDelayed()
                ? Objects.requireNonNull(claimedUntil)
                : Objects.requireNonNullElse(createdAt, event.storedAt());
    }

    /** Whether a claim may still settle it. */
    boolean isHeld() {
        return claimedBy != null && !claimedBy.equals(Copy.OF_A_DEAD_NODE);
    }

    boolean isDelayed() {
        return claimedUntil != null && state().wasDelayedByItsWriter();
    }

    boolean isParked() {
        return status == Status.PENDING && Parking.BEHIND_KEY.equals(claimedUntil);
    }

    boolean hasKeyOrOwes() {
        return event.key() != null || !DeliveryNote.parse(note).owed().isEmpty();
    }

    MemoryRow copy(long id, Copy copy, Instant now) {
        MemoryRow made = new MemoryRow(anew(id, event.key(), null, event.storedAt(), event.outboxId()), null);
        made.error = copy.takesError() ? error : null;
        made.claimedBy = copy.token();
        made.createdAt = status == Status.PUBLISHED || (event.key() == null && attempts == 0) ? now : null;
        made.apply(copy.state());
        if (ErasureMarks.ERROR_WHILE_HELD.equals(error) && (made.error != null || copy.token() != null)) {
            made.error = ErasureMarks.withheld(copy.token() != null);
        }
        return made;
    }

    /** A fresh outbox row for this delayed event, in its key. */
    MemoryRow withItsKey(long id, Instant storedAt) {
        return new MemoryRow(anew(id, event.keyOnceDue(), stored(false).noteOnceDue(), storedAt, id), null);
    }

    /** The same event in a new row. */
    private StoredRow anew(long id, @Nullable String key, @Nullable String newNote, Instant storedAt, long outboxId) {
        return new StoredRow(
                id,
                event.eventType(),
                event.destination(),
                event.eventId(),
                key,
                event.payload(),
                event.headers(),
                0,
                newNote,
                storedAt,
                false,
                outboxId);
    }

    /** What is remembered of a settled row that is dropped: no payload, headers or error. */
    RowState trace() {
        return new RowState(stored(null, "{}", false), status, null, null, null, null, List.of(), null);
    }

    UnfinishedRow unfinished() {
        return new UnfinishedRow(
                id(),
                event.outboxId(),
                event.key(),
                status == Status.FAILED,
                claimedBy != null,
                claimedUntil,
                attempts,
                true);
    }

    void apply(Change change) {
        status = change.status();
        claimedUntil = change.dueAt();
        attempts = Objects.requireNonNullElse(change.attempts(), attempts);
        if (change.error() != null) {
            error = ErasureMarks.ERROR_WHILE_HELD.equals(error)
                    ? ErasureMarks.withheld(claimedBy != null)
                    : change.error();
        }
        note = change.note() == null ? note : change.note().toJson();
    }

    /** See {@link Erasure#rewrite}. */
    void erase(String payload, String headers) {
        event = stored(payload, headers, false);
        error = error == null && claimedBy == null ? null : ErasureMarks.withheld(claimedBy != null);
    }

    StoredRow stored(boolean takenOver) {
        return stored(event.payload(), event.headers(), takenOver);
    }

    private StoredRow stored(@Nullable String payload, String headers, boolean takenOver) {
        return new StoredRow(
                event.id(),
                event.eventType(),
                event.destination(),
                event.eventId(),
                event.key(),
                payload,
                headers,
                attempts,
                note,
                event.storedAt(),
                takenOver,
                event.outboxId());
    }

    RowState state() {
        return new RowState(stored(false), status, error, null, claimedBy, claimedUntil, discardedFrom, null);
    }
}
