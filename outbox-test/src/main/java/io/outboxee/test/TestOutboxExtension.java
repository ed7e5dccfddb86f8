package io.outboxee.test;

import io.outboxee.EventPublisher;
import io.outboxee.Inbox;
import io.outboxee.Subscriptions;
import io.outboxee.internal.payload.EventClass;
import io.outboxee.test.internal.CdiBeans;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.BeforeDestroyed;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessManagedBean;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Puts a {@link TestOutbox} into a CDI container that has no server around it, such as weld-junit5's. The container's
 * listeners and {@code spi} beans are found, fired events are stored, and {@code TestOutbox}, {@code EventPublisher},
 * {@code Inbox} and {@code Subscriptions} can be injected. The kit is closed with the container.
 */
public class TestOutboxExtension implements Extension {

    private final TestOutbox.Builder builder;
    private final Map<Bean<?>, AnnotatedType<?>> managedBeans = new ConcurrentHashMap<>();
    private volatile @Nullable TestOutbox outbox;

    public TestOutboxExtension() {
        this(TestOutbox.builder());
    }

    /** With the builder's config, clock and seed. */
    public TestOutboxExtension(TestOutbox.Builder builder) {
        this.builder = builder;
    }

    void managedBean(@Observes ProcessManagedBean<?> found) {
        managedBeans.put(found.getBean(), found.getAnnotatedBeanClass());
    }

    void addBeans(@Observes AfterBeanDiscovery discovery) {
        offer(discovery, TestOutbox.class, Function.identity());
        offer(discovery, EventPublisher.class, TestOutbox::publisher);
        offer(discovery, Inbox.class, TestOutbox::inbox);
        offer(discovery, Subscriptions.class, TestOutbox::subscriptions);
        for (boolean async : List.of(false, true)) {
            discovery
                    .addObserverMethod()
                    .beanClass(TestOutboxExtension.class)
                    .observedType(Object.class)
                    .priority(Interceptor.Priority.PLATFORM_BEFORE)
                    .async(async)
                    .notifyWith(fired -> observe(fired.getEvent(), async));
        }
    }

    void start(@Observes AfterDeploymentValidation validation, BeanManager beans) {
        outbox = builder.create(new CdiBeans(beans, managedBeans));
        outbox.node().start();
    }

    void stop(@Observes @BeforeDestroyed(ApplicationScoped.class) Object container) {
        started().close();
    }

    private void observe(Object event, boolean async) {
        // The container's own events come before the kit has started.
        if (EventClass.of(event.getClass()).stored()) {
            started().node().writePath.observe(event, async);
        }
    }

    private <T> void offer(AfterBeanDiscovery discovery, Class<T> type, Function<TestOutbox, T> part) {
        discovery
                .<T>addBean()
                .beanClass(type)
                .types(type, Object.class)
                .qualifiers(Default.Literal.INSTANCE, Any.Literal.INSTANCE)
                .scope(Singleton.class)
                .createWith(creation -> part.apply(started()));
    }

    private TestOutbox started() {
        return Objects.requireNonNull(outbox, "The container has not started yet");
    }
}
