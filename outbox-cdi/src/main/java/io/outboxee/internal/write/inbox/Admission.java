package io.outboxee.internal.write.inbox;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Enters events in an inbox, and tells which are repeats. An event tries up to three keys: its id; a hash of its identity,
 * if another event has that id; and a hash of identity and payload, if one with its identity said something else. So
 * nearly every event costs one insert, and the table's key alone settles a race.
 */
public final class Admission {

    /** Three keys, and room to try each again after retention has removed an entry between the insert and the read. */
    private static final int MOST_ROUNDS = 6;

    private Admission() {}

    /** Returns a verdict for each event. One may also repeat an earlier one of the same list. */
    public static List<Verdict> enter(InboxTable inbox, List<Sighting> events) throws SQLException {
        List<Candidate> all = events.stream().map(Candidate::new).toList();
        List<Candidate> open = all;
        for (int round = 0; !open.isEmpty(); round++) {
            if (round == MOST_ROUNDS) {
                throw new SQLException(
                        "The inbox refuses an entry as a duplicate, but does not show the one that it has");
            }
            tryKeys(inbox, open);
            open = open.stream().filter(each -> each.verdict == null).toList();
        }
        // A hashed key is found only by way of the entries before it, so retention must not remove those first.
        List<String> passed = all.stream()
                .filter(each -> each.verdict != Verdict.REPEAT)
                .flatMap(each -> each.passed.stream())
                .distinct()
                .sorted()
                .toList();
        if (!passed.isEmpty()) {
            inbox.touch(passed);
        }
        return all.stream().map(each -> Objects.requireNonNull(each.verdict)).toList();
    }

    /** Whether an entry was made for this event's row. One key is read at a time, as MySQL locks the gap of a missing one. */
    public static boolean hasEntryOf(InboxTable inbox, Sighting event) throws SQLException {
        Identity identity = event.identity();
        return isEntryOf(inbox, event.eventId(), event)
                || (identity != null
                        && (isEntryOf(inbox, identity.key(), event)
                                || isEntryOf(inbox, identity.keyWithPayload(), event)));
    }

    private static boolean isEntryOf(InboxTable inbox, String key, Sighting event) throws SQLException {
        return inbox.read(List.of(key)).stream().anyMatch(entry -> Objects.equals(entry.outboxId(), event.outboxId()));
    }

    /** The keys under which an inbox may have these events, whatever their payloads. */
    public static List<String> keysOf(Collection<Sighting> events) {
        return events.stream()
                .flatMap(event -> Stream.concat(
                        Stream.of(event.eventId()),
                        Stream.ofNullable(event.identity()).map(Identity::key)))
                .distinct()
                .sorted()
                .toList();
    }

    /** Tells the events that would not be {@link Verdict#NEW}, given the entries that were found under their keys. */
    public static Predicate<Sighting> knownFrom(List<InboxTable.Entry> entries) {
        Map<String, InboxTable.Entry> byKey = new HashMap<>();
        entries.forEach(entry -> byKey.put(entry.key(), entry));
        return event -> {
            InboxTable.Entry holder = byKey.get(event.eventId());
            Identity identity = event.identity();
            return holder != null
                    && (identity == null
                            || holder.identityHash() == null
                            || holder.identityHash() == identity.hash()
                            || byKey.containsKey(identity.key()));
        };
    }

    private static void tryKeys(InboxTable inbox, List<Candidate> open) throws SQLException {
        // Sorted, or two transactions that share some keys would deadlock.
        Map<String, InboxTable.Entry> wanted = new TreeMap<>();
        open.forEach(each -> wanted.putIfAbsent(each.key, each.entry()));
        Set<String> added = new HashSet<>(inbox.add(List.copyOf(wanted.values())));
        List<Candidate> refused = new ArrayList<>();
        for (Candidate each : open) {
            if (added.remove(each.key)) {
                each.entered();
            } else if (each.event.identity() == null) {
                each.verdict = Verdict.REPEAT;
            } else {
                refused.add(each);
            }
        }
        if (!refused.isEmpty()) {
            Map<String, InboxTable.Entry> holders = new HashMap<>();
            inbox.read(refused.stream()
                            .map(each -> each.key)
                            .distinct()
                            .sorted()
                            .toList())
                    .forEach(entry -> holders.put(entry.key(), entry));
            refused.forEach(each -> Optional.ofNullable(holders.get(each.key)).ifPresent(each::meet));
        }
    }

    /** One event on its way through the keys. */
    private static final class Candidate {

        private final Sighting event;
        private final List<String> passed = new ArrayList<>();
        private String key;
        private boolean ambiguous;
        private @Nullable Verdict verdict;

        Candidate(Sighting event) {
            this.event = event;
            key = event.eventId();
        }

        InboxTable.Entry entry() {
            Identity identity = event.identity();
            return identity == null
                    ? new InboxTable.Entry(key, null, null, null, null)
                    : new InboxTable.Entry(
                            key,
                            identity.hash(),
                            identity.erased() ? null : identity.fingerprint(),
                            event.outboxId(),
                            passed.isEmpty() ? null : event.eventId());
        }

        /**
         * An erased event's first entry has no fingerprint, so it enters under its payload too. Without that, a rebuild
         * could not tell its repeats from another event with its identity.
         */
        void entered() {
            Identity identity = event.identity();
            if (identity != null && identity.erased() && !key.equals(identity.keyWithPayload())) {
                moveOn(identity.keyWithPayload());
            } else {
                verdict = ambiguous ? Verdict.AMBIGUOUS : Verdict.NEW;
            }
        }

        void meet(InboxTable.Entry holder) {
            Identity identity = Objects.requireNonNull(event.identity());
            boolean eitherIsErased = identity.erased() || holder.fingerprint() == null;
            if (holder.identityHash() == null) {
                verdict = Verdict.REPEAT;
            } else if (holder.identityHash() != identity.hash()) {
                moveOn(identity.key());
            } else if (Objects.equals(holder.fingerprint(), identity.fingerprint())
                    || key.equals(identity.keyWithPayload())
                    || isSameRow(holder)
                    || (eitherIsErased && !event.replayed())) {
                verdict = Verdict.REPEAT;
            } else {
                ambiguous = true;
                moveOn(identity.keyWithPayload());
            }
        }

        /** A row is the same event even if its payload has been corrected since. */
        private boolean isSameRow(InboxTable.Entry holder) {
            return holder.outboxId() != null && holder.outboxId().equals(event.outboxId());
        }

        private void moveOn(String next) {
            passed.add(key);
            key = next;
        }
    }
}
