package io.outboxee.internal.platform.jpa.hibernate;

import io.outboxee.AggregateRoot;
import io.outboxee.internal.platform.jpa.ProviderContext;
import io.outboxee.internal.platform.jpa.ProviderHooks;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.hibernate.FlushMode;
import org.hibernate.Hibernate;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.spi.BootstrapContext;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.Status;
import org.hibernate.event.service.spi.EventListenerRegistry;
import org.hibernate.event.spi.AutoFlushEvent;
import org.hibernate.event.spi.AutoFlushEventListener;
import org.hibernate.event.spi.EventSource;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.FlushEvent;
import org.hibernate.event.spi.FlushEventListener;
import org.hibernate.event.spi.MergeContext;
import org.hibernate.event.spi.MergeEvent;
import org.hibernate.event.spi.MergeEventListener;
import org.hibernate.event.spi.PersistContext;
import org.hibernate.event.spi.PersistEvent;
import org.hibernate.event.spi.PersistEventListener;
import org.hibernate.event.spi.PostDeleteEvent;
import org.hibernate.event.spi.PostDeleteEventListener;
import org.hibernate.event.spi.PostInsertEvent;
import org.hibernate.event.spi.PostInsertEventListener;
import org.hibernate.event.spi.PostLoadEvent;
import org.hibernate.event.spi.PostLoadEventListener;
import org.hibernate.event.spi.PostUpdateEvent;
import org.hibernate.event.spi.PostUpdateEventListener;
import org.hibernate.integrator.spi.Integrator;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.resource.transaction.spi.TransactionCoordinatorBuilder;
import org.hibernate.service.spi.SessionFactoryServiceRegistry;

/** Listens to each of the application's session factories. Hibernate finds it as a service. */
public class HibernateHooks implements Integrator {

    @Override
    public void integrate(Metadata metadata, BootstrapContext bootstrap, SessionFactoryImplementor factory) {
        metadata.getEntityBindings().stream()
                .map(PersistentClass::getClassName)
                .filter(Objects::nonNull)
                .forEach(ProviderHooks::mapped);
        Listener listener = new Listener(factory.getServiceRegistry()
                .requireService(TransactionCoordinatorBuilder.class)
                .isJta());
        EventListenerRegistry registry = factory.getServiceRegistry().requireService(EventListenerRegistry.class);
        registry.getEventListenerGroup(EventType.POST_LOAD).appendListener(listener);
        registry.getEventListenerGroup(EventType.PERSIST).appendListener(listener);
        registry.getEventListenerGroup(EventType.MERGE).appendListener(listener);
        registry.getEventListenerGroup(EventType.FLUSH).appendListener(listener);
        registry.getEventListenerGroup(EventType.AUTO_FLUSH).appendListener(listener);
        registry.getEventListenerGroup(EventType.POST_INSERT).appendListener(listener);
        registry.getEventListenerGroup(EventType.POST_UPDATE).appendListener(listener);
        registry.getEventListenerGroup(EventType.POST_DELETE).appendListener(listener);
    }

    @Override
    public void disintegrate(SessionFactoryImplementor factory, SessionFactoryServiceRegistry services) {
        // The listeners end with their factory.
    }

    private record Listener(boolean withJta)
            implements PostLoadEventListener,
                    PersistEventListener,
                    MergeEventListener,
                    FlushEventListener,
                    AutoFlushEventListener,
                    PostInsertEventListener,
                    PostUpdateEventListener,
                    PostDeleteEventListener {

        @Override
        public void onPostLoad(PostLoadEvent event) {
            if (event.getEntity() instanceof AggregateRoot && event.getSession() != null) {
                ProviderHooks.used(contextOf(event.getSession()));
            }
        }

        @Override
        public void onPersist(PersistEvent event) {
            ProviderHooks.persisted(contextOf(event.getSession()), behindProxy(event.getObject()));
        }

        @Override
        public void onPersist(PersistEvent event, PersistContext cascade) {
            onPersist(event);
        }

        @Override
        public void onMerge(MergeEvent event) {
            if (event.getResult() != null) {
                ProviderHooks.merged(
                        contextOf(event.getSession()),
                        behindProxy(event.getOriginal()),
                        behindProxy(event.getResult()));
            }
        }

        @Override
        public void onMerge(MergeEvent event, MergeContext cascade) {
            onMerge(event);
        }

        @Override
        public void onFlush(FlushEvent event) {
            ProviderHooks.flushed(contextOf(event.getSession()), withJta);
        }

        @Override
        public void onAutoFlush(AutoFlushEvent event) {
            if (event.isFlushRequired()) {
                onFlush(event);
            }
        }

        @Override
        public void onPostInsert(PostInsertEvent event) {
            ProviderHooks.written(event.getEntity(), withJta);
        }

        @Override
        public void onPostUpdate(PostUpdateEvent event) {
            ProviderHooks.written(event.getEntity(), withJta);
        }

        @Override
        public void onPostDelete(PostDeleteEvent event) {
            ProviderHooks.written(event.getEntity(), withJta);
        }

        @Override
        public boolean requiresPostCommitHandling(EntityPersister persister) {
            return false;
        }

        private ProviderContext contextOf(EventSource session) {
            return new Context(session, withJta);
        }

        // A proxy that has not been loaded has recorded nothing, and is not loaded for our sake.
        private static Object behindProxy(Object entity) {
            return Hibernate.isInitialized(entity) ? Hibernate.unproxy(entity) : entity;
        }
    }

    private record Context(EventSource session, boolean withJta) implements ProviderContext {

        @Override
        public boolean holds(Object entity) {
            EntityEntry entry = session.getPersistenceContextInternal().getEntry(entity);
            return entry != null && entry.getStatus() != Status.READ_ONLY;
        }

        @Override
        public Stream<?> entities() {
            return Stream.of(session.getPersistenceContextInternal().reentrantSafeEntityEntries())
                    .filter(each -> each.getValue().getStatus() != Status.READ_ONLY)
                    .map(Map.Entry::getKey);
        }

        @Override
        public boolean flushesAtCommit() {
            return withJta
                    && session.isOpenOrWaitingForAutoClose()
                    && session.getTransactionCoordinator().isJoined()
                    && session.getHibernateFlushMode() != FlushMode.MANUAL;
        }

        /** Under JTA, Hibernate gives its connection back after each statement. */
        @Override
        public Optional<Object> openConnection(Predicate<String> unit) {
            return Optional.empty();
        }
    }
}
