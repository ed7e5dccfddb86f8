package io.outboxee.internal.engine.order;

import io.outboxee.internal.model.DeliveryNote;
import io.outboxee.internal.model.Parking;
import io.outboxee.internal.model.RowState;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.store.RowTable;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Brings back into the claims the rows that would otherwise wait for something that no longer applies. */
public final class WaitingRows {
    private static final int STEP = 500;

    private WaitingRows() {}

    /**
     * Makes some of them due, and counts them. Tables of the first two formats may have rows that were parked for a broker.
     *
     * <p>And an outbox row that failed, or waits for a retry, from the time when one subscription had it alone would block
     * its key for all the others. Its note keeps what it was doing, so that the next claim can give that subscription a copy
     * in the same state.
     *
     * @param shared whether the table is an outbox that several subscriptions share
     */
    public static int makeDue(RowTable table, boolean shared, Instant now) throws SQLException {
        return table.inTransaction(rows -> {
            List<RowState> waiting =
                    new ArrayList<>(rows.waiting(shared ? now : Parking.EARLIEST, Parking.EARLIEST, STEP));
            if (shared) {
                waiting.addAll(rows.failedAtSubscribers(STEP));
            }
            waiting.sort(Comparator.comparingLong(RowState::id));
            int moved = 0;
            for (RowState row : waiting) {
                DeliveryNote note = DeliveryNote.parse(row.stored().delivery());
                if (!note.isFromLaterRelease() && rows.makeDue(row, withState(note, row), now)) {
                    moved++;
                }
            }
            return moved;
        });
    }

    private static DeliveryNote withState(DeliveryNote note, RowState row) {
        Instant until = row.claimedUntil();
        if (row.status() == Status.FAILED) {
            return note.withResumeAt(DeliveryNote.AFTER_A_REPLAY);
        }
        // A row that names nobody was only put off for a moment, by a claim that gave it back.
        return until != null && until.isBefore(Parking.EARLIEST) && !note.owed().isEmpty() && note.resumeAt() == null
                ? note.withResumeAt(until)
                : note;
    }
}
