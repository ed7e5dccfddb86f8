package io.outboxee;

import io.outboxee.internal.log.LogText;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Thrown at the end of {@link OutboxAdmin#erase} if some events may still hold personal values of the subject, because
 * they cannot be read. Everything else has been erased and committed. Add an {@link Upcast}, or look at these events and
 * discard those that are the subject's. Then erase again, as a discard takes an event only where its state is worst. The
 * erasure is complete when none of the subject's is listed.
 */
public final class IncompleteErasure extends IllegalStateException {

    private static final long serialVersionUID = 1L;
    private static final int MOST_IDS_SHOWN = 20;

    /** How many events were changed. */
    private final long changedEvents;

    /** The ids of the events in doubt, by connection. */
    private final TreeMap<String, List<Long>> eventsInDoubt = new TreeMap<>();

    /** Takes what the two accessors return. */
    public IncompleteErasure(long changedEvents, Map<String, List<Long>> eventsInDoubt) {
        super("The erasure has changed " + changedEvents
                + " events, but others may keep personal values, as they cannot"
                + " be read. Add an @Upcast or discard those that are the subject's, and erase again until none"
                + " of them is listed: "
                + eventsInDoubt.entrySet().stream()
                        .map(each -> each.getValue().size() + " on " + LogText.quote(each.getKey()) + ", first the ids "
                                + each.getValue().stream().limit(MOST_IDS_SHOWN).toList())
                        .collect(Collectors.joining("; ")));
        this.changedEvents = changedEvents;
        eventsInDoubt.forEach((connection, ids) -> this.eventsInDoubt.put(connection, List.copyOf(ids)));
    }

    /** How many events the erasure has changed. */
    public long changedEvents() {
        return changedEvents;
    }

    /** The row ids of the events that may keep personal values, under the name that {@link OutboxAdmin#on} takes. */
    public Map<String, List<Long>> eventsInDoubt() {
        return Collections.unmodifiableMap(eventsInDoubt);
    }
}
