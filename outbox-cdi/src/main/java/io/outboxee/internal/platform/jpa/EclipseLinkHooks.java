package io.outboxee.internal.platform.jpa;

import io.outboxee.AggregateRoot;
import java.util.EventObject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Listens to the session of one of EclipseLink's persistence units. */
final class EclipseLinkHooks {

    private final Foreign session;
    private final String unit;
    private boolean hasDescriptors;

    EclipseLinkHooks(Foreign session, String unit) {
        this.session = session;
        this.unit = unit;
    }

    void install() {
        descriptors()
                .forEach(descriptor -> ProviderHooks.mapped(
                        (String) descriptor.follow("getJavaClassName").target()));
        session.follow("getEventManager").addListener(this::onSessionEvent);
        if (session.is("isLoggedIn")) {
            listenToAggregates();
        }
    }

    private void onSessionEvent(String name, Object event) {
        switch (name) {
            case "postLogin" -> listenToAggregates();
            case "postAcquireUnitOfWork" -> ProviderHooks.used(contextOf(event));
            // It begins every flush, the commit's too, once the new entities that cascades reach are known.
            case "postCalculateUnitOfWorkChangeSet" -> {
                UnitOfWork context = contextOf(event);
                if (context.flushesAtCommit() || !usesJta()) {
                    ProviderHooks.flushed(context, usesJta());
                }
            }
            default -> {
                // Nothing else changes what is saved.
            }
        }
    }

    // Descriptors know their classes only once the session has logged in.
    private synchronized void listenToAggregates() {
        if (!hasDescriptors) {
            hasDescriptors = true;
            descriptors()
                    .filter(descriptor -> descriptor.get("getJavaClass") instanceof Class<?> type
                            && AggregateRoot.class.isAssignableFrom(type))
                    .forEach(descriptor -> descriptor.follow("getEventManager").addListener(this::onAggregateEvent));
        }
    }

    private void onAggregateEvent(String name, Object event) {
        Object entity = ((EventObject) event).getSource();
        switch (name) {
            case "prePersist" -> ProviderHooks.persisted(contextOf(event), entity);
            case "postMerge" -> {
                // EclipseLink also merges into its shared cache, whose entities must never get events.
                Object source = new Foreign(event).get("getOriginalObject");
                UnitOfWork context = contextOf(event);
                if (source != null && context.session().is("isUnitOfWork") && context.holds(entity)) {
                    ProviderHooks.merged(context, source, entity);
                }
            }
            case "postInsert", "postUpdate", "postDelete" -> ProviderHooks.written(entity, usesJta());
            default -> {
                // Nothing else changes what is saved.
            }
        }
    }

    private boolean usesJta() {
        return session.is("hasExternalTransactionController");
    }

    private Stream<Foreign> descriptors() {
        List<?> descriptors = (List<?>)
                session.follow("getProject").follow("getOrderedDescriptors").target();
        return List.copyOf(descriptors).stream()
                .map(Foreign::new)
                .filter(descriptor -> !descriptor.is("isDescriptorTypeAggregate"));
    }

    private UnitOfWork contextOf(Object event) {
        return new UnitOfWork(new Foreign(event).follow("getSession"), unit);
    }

    private record UnitOfWork(Foreign session, String unit) implements ProviderContext {

        @Override
        public boolean holds(Object entity) {
            return managed().containsKey(entity);
        }

        @Override
        public Stream<?> entities() {
            return managed().keySet().stream();
        }

        private Map<?, ?> managed() {
            return (Map<?, ?>) session.follow("getCloneMapping").target();
        }

        @Override
        public boolean flushesAtCommit() {
            return session.is("isSynchronized");
        }

        @Override
        public Optional<Object> openConnection(Predicate<String> wanted) {
            Foreign client = session.follow("getParent");
            if (!flushesAtCommit()
                    || !client.is("isClientSession")
                    || !client.is("hasWriteConnection")
                    || !wanted.test(unit)) {
                return Optional.empty();
            }
            // Any other pool is a partition's or a tenant's, on some other data source.
            return Optional.<Object>ofNullable(
                            ((Map<?, ?>) client.follow("getWriteConnections").target()).get("default"))
                    .map(Foreign::new)
                    .filter(accessor -> accessor.is("isInTransaction"))
                    .map(accessor -> accessor.get("getDatasourceConnection"));
        }
    }
}
