package io.outboxee.internal.platform.jpa;

import io.outboxee.internal.write.Aggregates;
import io.outboxee.internal.write.RecordedEvent;
import io.outboxee.internal.write.RecordedEvents;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.BeforeShutdown;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessManagedBean;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** Connects aggregates and the providers' hooks to the outbox, before any of the application's start-up code runs. */
public class JpaExtension implements Extension {

    // Kept as they are discovered, since on Payara an extension cannot look up the beans of its own jar.
    private final Map<Class<?>, Bean<?>> found = new ConcurrentHashMap<>();

    void aggregates(@Observes ProcessManagedBean<Aggregates> bean) {
        found.put(Aggregates.class, bean.getBean());
    }

    void contexts(@Observes ProcessManagedBean<PersistenceContexts> bean) {
        found.put(PersistenceContexts.class, bean.getBean());
    }

    void start(@Observes AfterDeploymentValidation validated, BeanManager beans) {
        Aggregates aggregates = reference(Aggregates.class, beans);
        ProviderHooks.start(aggregates, reference(PersistenceContexts.class, beans));
        EclipseLinkUnits eclipseLink = EclipseLinkUnits.find();
        eclipseLink.hookNewOnes();
        RecordedEvents.watchWith(new RecordedEvents.Watcher() {
            @Override
            public void recorded(RecordedEvents aggregate, RecordedEvent event) {
                // A server may make a unit's factory late, and so may the application.
                eclipseLink.hookNewOnes();
                aggregates.recorded(aggregate, event);
            }

            @Override
            public boolean pulled(List<RecordedEvent> events) {
                return aggregates.pulled(events);
            }
        });
    }

    void stop(@Observes BeforeShutdown shutdown) {
        RecordedEvents.watchWith(null);
        ProviderHooks.stop();
    }

    private <T> T reference(Class<T> type, BeanManager beans) {
        Bean<?> bean = Objects.requireNonNull(found.get(type), "outbox-cdi is no bean archive");
        return type.cast(beans.getReference(bean, type, beans.createCreationalContext(bean)));
    }
}
