package io.outboxee.internal.consume.listener;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.consume.AmbiguousEvent;
import io.outboxee.internal.consume.Invocation;
import io.outboxee.internal.write.inbox.Identity;
import io.outboxee.internal.write.inbox.Sighting;
import io.outboxee.internal.write.inbox.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Filters out the events that an idempotent listener has already handled. */
public final class Repeats {

    private Repeats() {}

    /**
     * Enters the call's events in the inbox, and returns the items of those that are no repeats.
     *
     * @param items one for each event
     * @throws AmbiguousEvent unless an operator has replayed that event. The caller must roll the entries back.
     */
    public static <T> Fresh<T> leaveOut(Invocation call, List<T> items, Function<List<Sighting>, List<Verdict>> inbox) {
        List<Sighting> sightings = new ArrayList<>();
        for (int i = 0; i < items.size(); i++) {
            sightings.add(sightingOf(call, i));
        }
        List<Verdict> verdicts = inbox.apply(sightings);
        Fresh<T> fresh = new Fresh<>(new ArrayList<>(), new ArrayList<>());
        for (int i = 0; i < items.size(); i++) {
            if (verdicts.get(i) == Verdict.AMBIGUOUS && !call.origins().get(i).ambiguityAccepted()) {
                throw new AmbiguousEvent(Verdict.AMBIGUITY);
            }
            if (verdicts.get(i) != Verdict.REPEAT) {
                fresh.items().add(items.get(i));
                fresh.sightings().add(sightings.get(i));
            }
        }
        return fresh;
    }

    private static Sighting sightingOf(Invocation call, int index) {
        EventEnvelope event = call.events().get(index);
        Invocation.Origin origin = call.origins().get(index);
        return new Sighting(event.eventId(), Identity.of(event), origin.outboxId(), origin.ambiguityAccepted());
    }

    /** The items of the events that are no repeats, and how each of those events was entered in the inbox. */
    public record Fresh<T>(List<T> items, List<Sighting> sightings) {}
}
