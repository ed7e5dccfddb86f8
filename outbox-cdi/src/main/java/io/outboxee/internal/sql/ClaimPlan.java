package io.outboxee.internal.sql;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Decides which rows a claim leases and which it parks, from the window of rows that it picked and the front of each of
 * their keys. A key gives one run: rows without a gap, starting at its head.
 */
final class ClaimPlan {

    private final ClaimRequest request;
    private final Map<Long, Slot> window = new LinkedHashMap<>();
    private final Map<String, List<Slot>> windowByKey = new HashMap<>();
    private final Map<String, List<Slot>> runs = new HashMap<>();
    private final List<Slot> toLease = new ArrayList<>();
    private final List<Slot> toPark = new ArrayList<>();
    private boolean more;

    ClaimPlan(ClaimRequest request, List<Slot> due, List<Slot> fresh) {
        this.request = request;
        more = due.size() == request.window() || fresh.size() == request.window();
        due.forEach(this::look);
        fresh.forEach(this::look);
    }

    private void look(Slot slot) {
        if (window.putIfAbsent(slot.id(), slot) == null && slot.key() != null) {
            windowByKey.computeIfAbsent(slot.key(), key -> new ArrayList<>()).add(slot);
        }
    }

    /** How far to read each key's front: its share of the batch, so that a lone released head brings a full run. */
    Map<String, Integer> frontSizes() {
        Map<String, Integer> sizes = new HashMap<>();
        windowByKey.forEach((key, slots) -> sizes.put(
                key, Math.min(request.limit(), Math.max(slots.size(), request.limit() / windowByKey.size()))));
        return sizes;
    }

    void decide(Map<String, List<Slot>> fronts) {
        windowByKey.forEach((key, slots) -> {
            List<Slot> run = runAt(fronts.getOrDefault(key, List.of()));
            runs.put(key, run);
            long end = run.isEmpty() ? Long.MIN_VALUE : run.get(run.size() - 1).id();
            slots.stream().filter(slot -> slot.id() > end).forEach(toPark::add);
        });
        List<Slot> due = new ArrayList<>();
        List<Slot> fresh = new ArrayList<>();
        for (Slot slot : window.values()) {
            List<Slot> run = slot.key() == null ? List.of(slot) : runs.getOrDefault(slot.key(), List.of());
            if (!run.isEmpty() && run.get(0).id() == slot.id()) {
                (slot.isFresh() ? fresh : due).addAll(run);
            }
        }
        fresh.sort(Comparator.comparingLong(Slot::id));
        int dueRows = Math.min(due.size(), Math.max(request.dueShare(), request.limit() - fresh.size()));
        toLease.addAll(due.subList(0, dueRows));
        toLease.addAll(fresh.subList(0, Math.min(fresh.size(), request.limit() - dueRows)));
        more |= toLease.size() < due.size() + fresh.size();
    }

    private List<Slot> runAt(List<Slot> front) {
        if (front.isEmpty()
                || front.get(0).failed()
                || !window.containsKey(front.get(0).id())) {
            return List.of();
        }
        Slot head = front.get(0);
        // A head that has failed before may well fail again, and its followers would be leased for nothing.
        if (!head.isFresh() && !head.held()) {
            return List.of(head);
        }
        return front.stream()
                .takeWhile(slot ->
                        !slot.failed() && (window.containsKey(slot.id()) || slot.isFresh() || slot.isParkedBehindKey()))
                .toList();
    }

    List<Slot> toLease() {
        return toLease;
    }

    List<Slot> toPark() {
        return toPark;
    }

    boolean leavesMore() {
        return more;
    }

    /** Whether the row is fresh and lies beyond our window, so that it may be in another claim's. */
    boolean isOpenToOthers(Slot slot) {
        return slot.isFresh() && !window.containsKey(slot.id());
    }

    boolean takesOver(long id) {
        Slot slot = window.get(id);
        return slot != null && slot.held();
    }

    /** Those of the rows won that follow a row of their key which was lost to another claim. */
    Set<Long> behindGaps(Set<Long> won) {
        Set<Long> behind = new HashSet<>();
        for (List<Slot> run : runs.values()) {
            run.stream()
                    .map(Slot::id)
                    .dropWhile(won::contains)
                    .filter(won::contains)
                    .forEach(behind::add);
        }
        return behind;
    }
}
