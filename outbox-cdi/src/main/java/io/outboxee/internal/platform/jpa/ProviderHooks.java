package io.outboxee.internal.platform.jpa;

import io.outboxee.AggregateRoot;
import io.outboxee.internal.write.Aggregates;
import io.outboxee.internal.write.RecordedEvents;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What the providers' hooks call. It is static because a provider starts before CDI does, and creates no beans. */
public final class ProviderHooks {

    private static final Set<String> ENTITIES = ConcurrentHashMap.newKeySet();
    private static volatile @Nullable Beans running;

    private ProviderHooks() {}

    static void start(Aggregates aggregates, PersistenceContexts contexts) {
        running = new Beans(aggregates, contexts);
    }

    static void stop() {
        running = null;
    }

    static boolean hasEntities() {
        return !ENTITIES.isEmpty();
    }

    static boolean isEntity(Class<?> type) {
        return ENTITIES.contains(type.getName());
    }

    public static void mapped(String entityClass) {
        ENTITIES.add(entityClass);
    }

    public static void used(ProviderContext context) {
        Beans beans = running;
        if (beans != null) {
            beans.contexts().note(context);
        }
    }

    public static void persisted(ProviderContext context, Object entity) {
        Beans beans = running;
        if (beans != null && entity instanceof AggregateRoot aggregate) {
            RecordedEvents events = RecordedEvents.of(aggregate);
            if (events.hasPending()) {
                beans.aggregates().attached(events);
            }
            beans.contexts().note(context);
        }
    }

    public static void merged(ProviderContext context, Object source, Object copy) {
        if (source instanceof AggregateRoot from && copy instanceof AggregateRoot to) {
            RecordedEvents.of(to).share(RecordedEvents.of(from));
            persisted(context, copy);
        }
    }

    /** The provider has written the entity's changes. Throws if its events cannot commit with that. */
    public static void written(Object entity, boolean withJta) {
        Beans beans = running;
        if (beans == null
                || !(entity instanceof AggregateRoot aggregate)
                || !RecordedEvents.of(aggregate).hasPending()) {
            return;
        }
        if (!withJta) {
            throw new IllegalStateException(entity.getClass().getName() + " has recorded events, which cannot commit"
                    + " with a resource-local transaction. Use a JTA persistence unit, or take them with pullEvents"
                    + " before you save it and call EventPublisher.publishNow after the commit");
        }
        beans.aggregates().written(RecordedEvents.of(aggregate));
    }

    /** Every aggregate in it counts as written, as its change may be to a collection or a child and not to its row. */
    public static void flushed(ProviderContext context, boolean withJta) {
        used(context);
        context.entities().filter(AggregateRoot.class::isInstance).toList().forEach(each -> written(each, withJta));
    }

    private record Beans(Aggregates aggregates, PersistenceContexts contexts) {}
}
