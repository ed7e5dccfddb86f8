package io.outboxee.test.internal;

import io.outboxee.OutboxFilter;
import io.outboxee.OutboxRow;
import io.outboxee.SubscriptionInfo;
import io.outboxee.internal.admin.Finder;
import io.outboxee.internal.admin.StoreStatus;
import io.outboxee.internal.platform.Administration;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One look at the tables.
 *
 * @param rows the newest of those that are failed, or due and pending
 * @param subscriptions that of each row which is a copy
 * @param lastIds of each table, which tell whether events have arrived since another look
 */
public record Undelivered(List<RowState> rows, Map<RowState, String> subscriptions, List<Long> lastIds) {

    private static final int PAGE = 200;
    private static final int SHOWN = 10;

    public static Undelivered in(Administration administration, List<String> connections) {
        List<RowState> rows = new ArrayList<>();
        Map<RowState, String> subscriptions = new HashMap<>();
        List<Long> lastIds = new ArrayList<>();
        try {
            for (String connection : connections) {
                Finder finder = administration.store(connection).finder();
                List<RowState> found = new ArrayList<>(page(finder, OutboxFilter.failed()));
                found.addAll(due(finder));
                Registry registry = finder.registry();
                for (RowState row : found) {
                    Optional.ofNullable(row.queue())
                            .ifPresent(queue -> subscriptions.put(row, registry.subscriptionOf(queue)));
                }
                rows.addAll(found);
                lastIds.add(finder.lastId());
            }
        } catch (SQLException failure) {
            throw new IllegalStateException("The outbox could not be read", failure);
        }
        return new Undelivered(rows, subscriptions, lastIds);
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
        return row.phase(Instant.now()) == RowState.Phase.DELAYED;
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

    private String describe(RowState row) {
        StoredRow event = row.stored();
        return event.eventType() + " " + event.eventId()
                + (subscriptions.containsKey(row) ? " in " + subscriptions.get(row) : "")
                + " " + stateOf(row)
                + (row.error() == null ? "" : ", after " + event.attempts() + " attempts: " + row.error());
    }

    private static String stateOf(RowState row) {
        return switch (row.phase(Instant.now())) {
            case FAILED, PUBLISHED -> "is " + row.status();
            case LEASED -> "is with a node, in a call or waiting for one";
            case BEHIND_KEY ->
                "waits behind an earlier event of the key " + row.stored().key();
            case DELAYED, PUT_OFF -> "is tried again at " + row.dueAt();
            case DUE -> "is due, and no node has claimed it";
        };
    }
}
