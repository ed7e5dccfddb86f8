package io.outboxee.internal.write;

import io.outboxee.AggregateRoot;
import io.outboxee.DomainEvent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What one {@link AggregateRoot} has recorded. It needs no container, so that an aggregate can be tested alone. */
public final class RecordedEvents {

    private static volatile @Nullable Function<AggregateRoot, RecordedEvents> finder;
    private static volatile @Nullable Watcher watcher;

    private final AggregateRoot owner;
    private final List<RecordedEvent> events = new ArrayList<>();

    public RecordedEvents(AggregateRoot owner) {
        this.owner = owner;
    }

    /** For {@link AggregateRoot}, which thereby needs no method that applications could see. */
    public static void findBy(Function<AggregateRoot, RecordedEvents> field) {
        finder = field;
    }

    public static RecordedEvents of(AggregateRoot aggregate) {
        return Objects.requireNonNull(finder).apply(aggregate);
    }

    /** Null when the application stops. */
    public static void watchWith(@Nullable Watcher running) {
        watcher = running;
    }

    @SuppressWarnings("ReferenceEquality") // An entity's copy may well equal it.
    public boolean belongsTo(AggregateRoot aggregate) {
        return owner == aggregate;
    }

    public void add(DomainEvent event) {
        RecordedEvent recorded = new RecordedEvent(event);
        events.add(recorded);
        Watcher running = watcher;
        if (running != null) {
            running.recorded(this, recorded);
        }
    }

    public List<DomainEvent> pull() {
        List<RecordedEvent> pending = pending();
        Watcher running = watcher;
        if (!pending.isEmpty() && (running == null || !running.pulled(pending))) {
            pending.forEach(RecordedEvent::forget);
            events.removeIf(RecordedEvent::isGone);
        }
        return pending.stream().map(RecordedEvent::event).toList();
    }

    /** Gives this copy the events of the entity that was merged into it. */
    public void share(RecordedEvents source) {
        Set<RecordedEvent> known = new HashSet<>(events);
        source.pending().stream().filter(known::add).forEach(events::add);
        events.sort(Comparator.comparingLong(RecordedEvent::position));
    }

    public boolean hasPending() {
        return !events.isEmpty() && !pending().isEmpty();
    }

    AggregateRoot owner() {
        return owner;
    }

    List<RecordedEvent> pending() {
        events.removeIf(RecordedEvent::isGone);
        return events.stream().filter(RecordedEvent::isPending).toList();
    }

    /** The running outbox. */
    public interface Watcher {
        void recorded(RecordedEvents aggregate, RecordedEvent event);

        /** Whether a transaction decides what becomes of these events. If not, the aggregate forgets them. */
        boolean pulled(List<RecordedEvent> events);
    }
}
