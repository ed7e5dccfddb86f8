package io.outboxee.internal.consume;

import io.outboxee.internal.config.EngineSettings;
import io.outboxee.internal.store.RowTable;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Catches the stalls that nothing else explains. While this node has no work on a queue, it asks now and then for a due row
 * that no node attends to. The same row twice in a row is a stall.
 */
final class UnclaimedRows {
    private static final Duration WHILE_STALLED = Duration.ofSeconds(1);

    private final RowTable table;
    private final EngineSettings settings;
    private final Tasks tasks;
    private final Task task;
    private volatile Delay untilNext;
    private volatile @Nullable Sighting latest;

    UnclaimedRows(RowTable table, EngineSettings settings, Tasks tasks) {
        this.table = table;
        this.settings = settings;
        this.tasks = tasks;
        untilNext = Delay.of(tasks.now(), settings.stallAfter());
        task = tasks.add("looking for rows that nobody claims", this::look)
                .every(() -> untilNext.isOver(tasks.now()) ? Optional.of(Duration.ZERO) : Optional.empty());
    }

    /** Says that rows are being attended to, or are not meant to be. */
    void reset(Instant now) {
        latest = null;
        untilNext = Delay.of(now, settings.stallAfter());
    }

    boolean isIdle() {
        return task.isIdle();
    }

    /** Since when one row has been waiting, if one has. */
    Optional<Instant> since() {
        return Optional.ofNullable(latest).filter(Sighting::repeated).map(Sighting::since);
    }

    private void look() throws SQLException {
        Instant now = tasks.now();
        OptionalLong row = table.inTransaction(
                rows -> rows.firstUnattended(now, now.plus(settings.lease().multipliedBy(2))));
        Sighting earlier = latest;
        boolean same = earlier != null && row.isPresent() && earlier.rowId == row.getAsLong();
        latest = row.isEmpty()
                ? null
                : new Sighting(row.getAsLong(), earlier != null && same ? earlier.since : now, same);
        // A row may wait for the next poll.
        untilNext = Delay.of(
                now,
                same
                        ? WHILE_STALLED
                        : Collections.max(List.of(
                                settings.stallAfter(), settings.pollInterval().plus(WHILE_STALLED))));
    }

    private record Sighting(long rowId, Instant since, boolean repeated) {}
}
