package io.outboxee.internal.consume;

import io.outboxee.internal.consume.order.Frontier;
import io.outboxee.internal.store.ClaimRange;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Says where each claim starts, to spare it the index entries of finished rows. A database clears those only later, and
 * not at all while an old snapshot is open. But ids commit out of order, so no position is trusted for long:
 *
 * <ul>
 *   <li>Under a backlog a claim goes on where the last one ended, for a tenth of a second or until a wake-up.
 *   <li>Otherwise it starts at the beginning of the index, as long as such full scans take no more than a tenth of the time.
 *   <li>Between those it reads only the recent rows, and a full scan follows when the pause is over.
 * </ul>
 */
final class ClaimCursor {

    private static final Duration LIFE = Duration.ofMillis(100);
    private static final int RECENT_IDS = 2000;
    private static final Duration RECENT_TIME = Duration.ofSeconds(1);
    private static final int PAUSE_PER_FULL_SCAN = 10;
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

    private Delay life = Delay.NONE;
    private long resumeAfter;
    private long lastFresh;
    private @Nullable Instant dueSince;
    private Delay pause = Delay.NONE;
    private boolean rewound = true;
    private boolean scanPostponed;

    /** {@link #reached} or {@link #rewind} must follow. */
    synchronized ClaimRange next(Instant now) {
        boolean mayScanAll = rewound || pause.isOver(now);
        if (resumeAfter != 0 && !life.isOver(now) && !(scanPostponed && mayScanAll)) {
            return ClaimRange.freshAfter(resumeAfter);
        }
        life = Delay.of(now, LIFE);
        resumeAfter = 0;
        scanPostponed = !mayScanAll && dueSince != null;
        if (scanPostponed) {
            return new ClaimRange(
                    lastFresh == 0 ? 0 : lastFresh - RECENT_IDS,
                    true,
                    Objects.requireNonNull(dueSince).minus(RECENT_TIME));
        }
        rewound = false;
        pause = Delay.of(now, LONGEST_PAUSE);
        return ClaimRange.ALL;
    }

    /** Takes note of a claim that began and ended at these times. */
    synchronized void reached(ClaimRange range, Frontier frontier, boolean more, Instant began, Instant now) {
        if (range.equals(ClaimRange.ALL)) {
            Duration took = Duration.between(began, now);

            pause = Delay.of(now, Collections.min(List.of(took.multipliedBy(PAUSE_PER_FULL_SCAN), LONGEST_PAUSE)));
        }
        if (!frontier.known()) {
            rewind();
            return;
        }
        if (range.withDue()) {
            dueSince = Objects.requireNonNullElse(frontier.firstDue(), began);
        }
        lastFresh = frontier.lastFresh() == 0 ? lastFresh : frontier.lastFresh();
        if (more && frontier.clean() && frontier.lastFresh() != 0) {
            resumeAfter = resumeAfter == 0 ? lastFresh : Math.max(resumeAfter, lastFresh);
        } else {
            wake();
        }
    }

    /** Drops the saved position, because rows with lower ids may have committed since the last claim. */
    synchronized void wake() {
        life = Delay.NONE;
    }

    /** Makes the next claim a full scan, whatever that costs, because old rows have become claimable. */
    synchronized void rewind() {
        wake();
        rewound = true;
    }

    synchronized boolean isFullScanDue(Instant now) {
        return scanPostponed && pause.isOver(now);
    }
}
