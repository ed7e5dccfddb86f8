package io.outboxee.test.internal;

import io.outboxee.OutboxFilter;
import io.outboxee.OutboxRow;
import io.outboxee.SubscriptionInfo;
import io.outboxee.internal.admin.Administration;
import io.outboxee.internal.admin.Finder;
import io.outboxee.internal.admin.StoreStatus;
import io.outboxee.internal.model.DeliveryNote;
import io.outboxee.internal.model.Parking;
import io.outboxee.internal.model.RowState;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.model.StoredRow;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One look at the tables.
 *
 * @param rows the newest of those that are failed, or due and pending
 * @param lastIds of each table, which tell whether events have arrived since another look
 */
public record Undelivered(List<RowState> rows, List<Long> lastIds) {

    private static final int PAGE = 200;
    private static final int SHOWN = 10;

    public static Undelivered in(Administration administration, List<String> connections) {
        List<RowState> rows = new ArrayList<>();
        List<Long> lastIds = new ArrayList<>();
        try {
            for (String connection : connections) {
                Finder finder = administration.store(connection).finder();
                rows.addAll(page(finder, OutboxFilter.failed()));
                rows.addAll(due(finder));
                lastIds.add(finder.lastId());
            }
        } catch (SQLException failure) {
            throw new IllegalStateException("The outbox could not be read", failure);
        }
        return new Undelivered(rows, lastIds);
    }

    private static List<RowState> due(Finder finder) throws SQLException {
        OutboxFilter pending = OutboxFilter.all().withStatus(OutboxRow.Status.PENDING);
        List<RowState> page = page(finder, pending);
        while (page.size() == PAGE && page.stream().allMatch(Undelivered::isDelayed)) {
            page = page(finder, pending.withIdBelow(page.get(PAGE - 1).id()));
        }
        return page.stream().filter(row -> !isDelayed(row)).toList();
    }

    private static List<RowState> page(Finder finder, OutboxFilter filter) throws SQLException {
        return finder.page(finder.select(filter, null), PAGE, Integer.MAX_VALUE).found();
    }

    private static boolean isDelayed(RowState row) {
        String note = row.stored().delivery();
        Instant dueAt = row.claimedUntil();
        return row.claimedBy() == null
                && row.stored().key() == null
                && row.error() == null
                && (note == null || DeliveryNote.parse(note).equals(DeliveryNote.parse(DeliveryNote.LISTENED_JSON)))
                && dueAt != null
                && dueAt.isAfter(Instant.now())
                && dueAt.isBefore(Parking.EARLIEST);
    }

    /** Whether none of the rows is on its way. */
    public boolean isAtRest() {
        return rows.stream().allMatch(row -> row.status() == Status.FAILED);
    }

    /** A line for each of the first rows, and for each cause that health knows of. */
    public String describe(List<StoreStatus> statuses) {
        List<String> lines = new ArrayList<>();
        rows.stream()
                .sorted(Comparator.comparing((RowState row) -> row.error() == null)
                        .thenComparing(RowState::id))
                .limit(SHOWN)
                .forEach(row -> lines.add(describe(row)));
        if (rows.size() > SHOWN) {
            lines.add("and at least " + (rows.size() - SHOWN) + " more");
        }
        for (StoreStatus status : statuses) {
            Stream.of(status.error(), status.stall()).filter(Objects::nonNull).forEach(lines::add);
            if (status instanceof StoreStatus.Up up) {
                Optional.ofNullable(up.relayOutage()).ifPresent(reason -> lines.add("The broker is down: " + reason));
                up.subscriptions().stream()
                        .filter(SubscriptionInfo::paused)
                        .forEach(each -> lines.add("The subscription " + each.name() + " is paused"));
            }
        }
        return lines.stream().map(line -> "\n  " + line).collect(Collectors.joining());
    }

    private static String describe(RowState row) {
        StoredRow event = row.stored();
        return event.eventType() + " " + event.eventId()
                + (row.origin() == null ? "" : " in " + row.origin().subscription())
                + " " + stateOf(row)
                + (row.error() == null ? "" : ", after " + event.attempts() + " attempts: " + row.error());
    }

    private static String stateOf(RowState row) {
        Instant until = row.claimedUntil();
        if (row.status() == Status.FAILED) {
            return "is FAILED";
        }
        if (row.claimedBy() != null) {
            return "is with a node, in a call or waiting for one";
        }
        if (Parking.BEHIND_KEY.equals(until)) {
            return "waits behind an earlier event of the key " + row.stored().key();
        }

        return until != null && until.isAfter(Instant.now())
                ? "is tried again at " + until
                : "is due, and no node has claimed it";
    }
}
