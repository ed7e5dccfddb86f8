package io.outboxee.internal.consume.order;

import io.outboxee.internal.row.UnfinishedRow;
import io.outboxee.internal.store.ClaimRange;
import io.outboxee.internal.store.ClaimRequest;
import io.outboxee.internal.store.DeliveredRun;
import io.outboxee.internal.store.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Decides which rows a claim leases and which it parks, from the window of rows that it picked and the first rows of each
 * of their keys. A key gives one run: rows without a gap, starting at its head or just behind a {@link DeliveredRun}.
 */
final class ClaimPlan {

    /** With this many keys in other calls, the workers have enough to do, and nothing is gained by looking further. */
    private static final int MANY_BUSY_KEYS = 16;

    /** A lease that is older than this may belong to a call that hangs. */
    private static final Duration RECENT_LEASE = Duration.ofSeconds(1);

    private final ClaimRequest request;
    private final Map<Long, UnfinishedRow> window = new LinkedHashMap<>();
    private final Map<String, List<UnfinishedRow>> windowByKey = new HashMap<>();
    private final Map<String, List<UnfinishedRow>> runs = new HashMap<>();
    private final List<UnfinishedRow> toLease = new ArrayList<>();
    private final List<UnfinishedRow> toPark = new ArrayList<>();
    private boolean more;
    private boolean expectsNewRows;
    private boolean waitsForBusyKeys;

    ClaimPlan(ClaimRequest request, Window picked) {
        this.request = request;
        List<UnfinishedRow> due = picked.due();
        List<UnfinishedRow> fresh = picked.fresh();
        more = !request.range().withDue() || due.size() == request.window() || fresh.size() == request.window();
        due.forEach(this::look);
        fresh.forEach(this::look);
        request.finished().keySet().forEach(key -> windowByKey.putIfAbsent(key, List.of()));
    }

    /** For a claim that may take no rows. */
    static ClaimPlan nothing(ClaimRequest request) {
        return new ClaimPlan(
                new ClaimRequest(request.token(), 0, 0, 1, request.now(), request.until(), ClaimRange.ALL, Map.of()),
                new Window(List.of(), List.of()));
    }

    private void look(UnfinishedRow row) {
        if (window.putIfAbsent(row.id(), row) == null && row.key() != null) {
            windowByKey.computeIfAbsent(row.key(), key -> new ArrayList<>()).add(row);
        }
    }

    /** Says that the claim has inserted rows, and that more may be due behind those that it has replaced. */
    void expectNewRows() {
        expectsNewRows = true;
    }

    boolean hasKeys() {
        return !windowByKey.isEmpty();
    }

    /** How many of each key's first rows to read. */
    Map<String, Integer> rowsWanted() {
        Map<String, Integer> sizes = new HashMap<>();
        windowByKey.keySet().forEach(key -> sizes.put(key, finishedIds(key).size() + share(key)));
        return sizes;
    }

    /**
     * How many rows one key may add to the claim. It can exceed the key's rows in the window, so that a released head
     * brings its parked followers along.
     */
    private int share(String key) {
        int inWindow = windowByKey.getOrDefault(key, List.of()).size();
        return Math.min(request.limit(), Math.max(Math.max(1, inWindow), request.limit() / windowByKey.size()));
    }

    private Set<Long> finishedIds(String key) {
        DeliveredRun finished = request.finished().get(key);
        return finished == null ? Set.of() : finished.ids();
    }

    /** Chooses the rows to lease and to park. Rows with an id above {@code lastId} are left for a later claim. */
    void decide(Map<String, List<UnfinishedRow>> firstRows, long lastId) {
        Set<String> busyKeys = new HashSet<>();
        windowByKey.forEach((key, rows) -> {
            Set<Long> finished = finishedIds(key);
            List<UnfinishedRow> first = firstRows.getOrDefault(key, List.of());
            if (!finished.isEmpty()) {
                first = first.stream()
                        .filter(row -> !finished.contains(row.id()))
                        .limit(share(key))
                        .toList();
            }
            List<UnfinishedRow> run = runAt(first, !finished.isEmpty(), lastId);
            runs.put(key, run);
            rows.stream()
                    .filter(row -> run.isEmpty() || UnfinishedRow.IN_TURN.compare(row, run.get(run.size() - 1)) > 0)
                    .forEach(toPark::add);
            if (run.isEmpty() && !rows.isEmpty() && !first.isEmpty() && isAboutToFinish(first.get(0), rows.get(0))) {
                busyKeys.add(key);
            }
        });
        // In a backlog over many keys, parking these would only uncover more rows of busy keys, until all were parked.
        if (busyKeys.size() >= MANY_BUSY_KEYS) {
            toPark.removeIf(row -> busyKeys.contains(row.key()));
            waitsForBusyKeys = true;
        }
        chooseRuns();
    }

    /** Whether a key's head has been leased lately, or is being leased by another claim. */
    private boolean isAboutToFinish(UnfinishedRow head, UnfinishedRow follower) {
        return head.isFresh()
                ? head.id() < follower.id()
                : head.held()
                        && head.until() != null
                        && head.until().isAfter(request.until().minus(RECENT_LEASE));
    }

    /** Fills the claim. Rows that have come due and fresh rows each get their share, so that neither kind starves. */
    private void chooseRuns() {
        List<UnfinishedRow> due = new ArrayList<>();
        List<UnfinishedRow> fresh = new ArrayList<>();
        for (UnfinishedRow row : window.values()) {
            List<UnfinishedRow> run = row.key() == null ? List.of(row) : runs.getOrDefault(row.key(), List.of());
            if (!run.isEmpty() && run.get(0).id() == row.id()) {
                (row.isFresh() ? fresh : due).addAll(run);
            }
        }
        runs.values().stream()
                .filter(run -> !run.isEmpty() && !window.containsKey(run.get(0).id()))
                .forEach(fresh::addAll);
        fresh.sort(UnfinishedRow.IN_TURN);
        int dueRows = Math.min(due.size(), Math.max(request.dueShare(), request.limit() - fresh.size()));
        toLease.addAll(due.subList(0, dueRows));
        toLease.addAll(fresh.subList(0, Math.min(fresh.size(), request.limit() - dueRows)));
        more |= toLease.size() < due.size() + fresh.size();
    }

    private List<UnfinishedRow> runAt(List<UnfinishedRow> first, boolean continued, long lastId) {
        if (first.isEmpty() || first.get(0).failed()) {
            return List.of();
        }
        UnfinishedRow head = first.get(0);
        if (window.containsKey(head.id())) {
            // A head that has failed before may well fail again, and its followers would be leased for nothing.
            if (!head.isFresh() && !head.held()) {
                return List.of(head);
            }
        } else if (!continued) {
            return List.of();
        }
        return first.stream()
                .takeWhile(row -> !row.failed()
                        && row.id() <= lastId
                        && (window.containsKey(row.id()) || row.isFresh() || row.isParkedBehindKey()))
                .toList();
    }

    List<UnfinishedRow> toLease() {
        return toLease;
    }

    List<UnfinishedRow> toPark() {
        return toPark;
    }

    Frontier frontier() {
        if (expectsNewRows) {
            return Frontier.UNKNOWN;
        }
        Set<Long> handled = new HashSet<>();
        toLease.forEach(row -> handled.add(row.id()));
        toPark.forEach(row -> handled.add(row.id()));
        long lastFresh = 0;
        Instant firstDue = null;
        // The due rows come first, and each kind is in its index's order.
        for (UnfinishedRow row : window.values()) {
            if (!row.isFresh()) {
                firstDue = firstDue == null ? row.until() : firstDue;
            } else if (handled.contains(row.id())) {
                lastFresh = row.id();
            } else {
                return new Frontier(row.id() - 1, firstDue, false, true);
            }
        }
        return new Frontier(lastFresh, firstDue, firstDue == null, true);
    }

    /** Whether another claim may find rows at once. */
    boolean leavesMore() {
        return expectsNewRows || (more && (!waitsForBusyKeys || !toLease.isEmpty() || !toPark.isEmpty()));
    }

    /** Whether it has left rows that can be claimed as soon as the calls on their keys have been settled. */
    boolean waitsForBusyKeys() {
        return waitsForBusyKeys;
    }

    /** The highest id among the rows that it has picked, and those whose keys it continues. */
    long lastId() {
        return Stream.concat(
                        window.keySet().stream(),
                        request.finished().values().stream().flatMap(run -> run.ids().stream()))
                .max(Comparator.naturalOrder())
                .orElse(0L);
    }

    boolean isEmpty() {
        return window.isEmpty() && windowByKey.isEmpty();
    }

    Optional<Long> firstToAdopt() {
        return window.values().stream()
                .filter(row -> !row.adopted())
                .map(UnfinishedRow::id)
                .findFirst();
    }

    /**
     * Whether another claim may have locked the row. That can happen to a fresh row or a key's head that is not in our
     * window.
     */
    boolean isOpenToOthers(UnfinishedRow row) {
        return !window.containsKey(row.id())
                && (row.isFresh()
                        || runs.getOrDefault(row.key(), List.of()).get(0).id() == row.id());
    }

    boolean takesOver(long id) {
        UnfinishedRow row = window.get(id);
        return row != null && row.held();
    }

    /**
     * Returns the leased rows that follow a row of their key which another claim got. They must be handed back, or they
     * would overtake that row.
     */
    Set<Long> behindGaps(Set<Long> won) {
        Set<Long> behind = new HashSet<>();
        for (List<UnfinishedRow> run : runs.values()) {
            run.stream()
                    .map(UnfinishedRow::id)
                    .dropWhile(won::contains)
                    .filter(won::contains)
                    .forEach(behind::add);
        }
        return behind;
    }
}
