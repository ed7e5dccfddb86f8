package io.outboxee.internal.consume.order;

import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.Copy;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.UnfinishedRow;
import io.outboxee.internal.store.RowOperations;
import io.outboxee.internal.store.RowTable;
import io.outboxee.internal.store.Settlement;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Ends leases, and makes the copies that go with them, in one transaction. */
public final class Settlements {
    private static final int MOST_COPIES_OF_A_ROW = 100;

    private Settlements() {}

    /** Writes the settlements. Those of one key must be in delivery order. */
    public static Settled write(RowTable table, List<Settlement> all, Instant now) throws SQLException {
        try {
            return table.inTransaction(rows -> write(rows, all, now));
        } catch (SQLException failure) {
            // An adopted table may have a narrow character set, which refuses the text of an error.
            List<Settlement> inAscii = all.stream().map(Settlements::inAscii).toList();
            if (inAscii.equals(all) || !table.refusedText(failure)) {
                throw failure;
            }
            Settled settled = table.inTransaction(rows -> write(rows, inAscii, now));
            return new Settled(
                    settled.lost(),
                    all.stream().filter(each -> !settled.wrote(inAscii(each))).collect(Collectors.toSet()),
                    settled.leasedCopies());
        }
    }

    /** Whether the row has failed with this very error. An earlier try may have got so far, although it seemed to fail. */
    public static boolean hasFailed(RowOperations rows, Settlement failure) throws SQLException {
        return rows.read(failure.id())
                .filter(row -> row.status() == Status.FAILED
                        && Objects.equals(row.error(), failure.change().error()))
                .isPresent();
    }

    /** The same for a settlement's copies: whether each queue that was to get a failed one has one. */
    public static boolean hasFailedCopies(RowOperations rows, Settlement settlement, long outboxId)
            throws SQLException {
        for (String queue : settlement.queuesOfFailedCopies()) {
            if (rows.copiesBetween(List.of(queue), outboxId - 1, outboxId, MOST_COPIES_OF_A_ROW).stream()
                    .noneMatch(copy -> copy.status() == Status.FAILED)) {
                return false;
            }
        }
        return true;
    }

    private static Settled write(RowOperations rows, List<Settlement> all, Instant now) throws SQLException {
        List<Settlement> plain = new ArrayList<>(all.size());
        List<Settlement> withCopies = new ArrayList<>(0);
        Set<Settlement> unwritten = new HashSet<>();
        for (Settlement each : all) {
            if (!each.copies().isEmpty()) {
                withCopies.add(each);
            } else if (each.change().status() != Status.FAILED) {
                plain.add(each);
            } else if (rows.endLeases(List.of(each), now) == 0 && !hasFailed(rows, each)) {
                unwritten.add(each);
            }
        }
        int lost = plain.size() - rows.endLeases(plain, now);
        if (!withCopies.isEmpty()) {
            unwritten.addAll(rows.atomically(() -> copyAndEnd(rows, withCopies, now)));
        }
        return new Settled(lost + unwritten.size(), unwritten, leasedCopies(rows, withCopies));
    }

    /**
     * Makes the copies and ends the leases, and returns the settlements that were not written. A row that another claim
     * has taken over is not copied, as that claim will do it. Nor are the later rows of its key, whose copies would
     * overtake it.
     */
    private static List<Settlement> copyAndEnd(RowOperations rows, List<Settlement> all, Instant now)
            throws SQLException {
        Map<String, List<Long>> idsByToken = all.stream()
                .collect(Collectors.groupingBy(
                        Settlement::token, TreeMap::new, Collectors.mapping(Settlement::id, Collectors.toList())));
        Map<String, Set<Long>> held = new HashMap<>();
        for (Map.Entry<String, List<Long>> each : idsByToken.entrySet()) {
            held.put(
                    each.getKey(),
                    rows.lockHeld(
                            each.getKey(), each.getValue().stream().sorted().toList()));
        }
        Set<List<String>> brokenRuns = new HashSet<>();
        List<Settlement> unwritten = new ArrayList<>();
        List<Settlement> endings = new ArrayList<>();
        List<Copy> copies = new ArrayList<>();
        for (Settlement each : all) {
            List<String> run = List.of(
                    each.token(),
                    each.key() == null ? "" : "=" + each.key(),
                    each.key() == null ? Long.toString(each.id()) : "");
            if (held.getOrDefault(each.token(), Set.of()).contains(each.id()) && !brokenRuns.contains(run)) {
                endings.add(each);
                copies.addAll(each.copies());
            } else {
                brokenRuns.add(run);
                unwritten.add(each);
                endings.add(new Settlement(each.id(), each.key(), each.token(), Change.HAND_BACK, List.of()));
            }
        }
        rows.copy(copies, now);
        rows.endLeases(endings, now);
        return unwritten;
    }

    // The ids are read even for rows that seem lost, because our own earlier try may have committed their copies.
    private static Map<String, Map<Long, Long>> leasedCopies(RowOperations rows, List<Settlement> all)
            throws SQLException {
        Map<String, Map<Long, Long>> ids = new HashMap<>();
        for (Copy copy : all.stream().flatMap(each -> each.copies().stream()).toList()) {
            String token = copy.token();
            Instant until = copy.state().dueAt();
            if (token != null && until != null && !token.equals(Copy.OF_A_DEAD_NODE) && !ids.containsKey(token)) {
                ids.put(
                        token,
                        rows.of(copy.queue()).leasedBy(token, until).stream()
                                .collect(Collectors.toMap(UnfinishedRow::outboxId, UnfinishedRow::id)));
            }
        }
        return ids;
    }

    private static Settlement inAscii(Settlement settlement) {
        String error = settlement.change().error();
        return error == null
                ? settlement
                : new Settlement(
                        settlement.id(),
                        settlement.key(),
                        settlement.token(),
                        settlement.change().withError(LogText.ascii(error)),
                        settlement.copies());
    }
}
