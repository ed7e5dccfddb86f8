package io.outboxee.internal.platform.jpa;

import io.outboxee.AggregateRoot;
import jakarta.persistence.spi.PersistenceProvider;
import jakarta.persistence.spi.PersistenceProviderResolverHolder;
import jakarta.persistence.spi.PersistenceUnitInfo;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/** Finds the application's persistence units among all that EclipseLink runs in the server, and hooks each once. */
final class EclipseLinkUnits {

    private static final String REGISTRY = "org.eclipse.persistence.internal.jpa.EntityManagerFactoryProvider";

    /** EclipseLink's own map, which it guards by its monitor. */
    private final Map<?, ?> setups;

    private final Set<Object> seen = Collections.newSetFromMap(new WeakHashMap<>());
    private volatile int sizeWhenSeen;

    private EclipseLinkUnits(Map<?, ?> setups) {
        this.setups = setups;
    }

    /** Where the server has no EclipseLink, there are never any. */
    static EclipseLinkUnits find() {
        // Liberty hides the classes from the application, so they are reached through the provider's own loader.
        for (PersistenceProvider provider : PersistenceProviderResolverHolder.getPersistenceProviderResolver()
                .getPersistenceProviders()) {
            if (provider.getClass().getName().startsWith("org.eclipse.persistence.")) {
                try {
                    Class<?> registry =
                            Class.forName(REGISTRY, true, provider.getClass().getClassLoader());
                    return new EclipseLinkUnits(
                            (Map<?, ?>) registry.getMethod("getEmSetupImpls").invoke(null));
                } catch (ReflectiveOperationException unknown) {
                    throw new IllegalStateException("The outbox does not know this version of EclipseLink", unknown);
                }
            }
        }
        return new EclipseLinkUnits(Map.of());
    }

    /** It runs for every recorded event, so it takes EclipseLink's lock only if something may have changed. */
    void hookNewOnes() {
        if (setups.size() != sizeWhenSeen || (!ProviderHooks.hasEntities() && !setups.isEmpty())) {
            scan();
        }
    }

    private synchronized void scan() {
        List<?> all;
        synchronized (setups) {
            all = List.copyOf(setups.values());
        }
        int ready = 0;
        for (Object setup : all) {
            Object session = new Foreign(setup).get("getSession");
            if (session != null
                    && new Foreign(setup).get("getPersistenceUnitInfo") instanceof PersistenceUnitInfo unit) {
                ready++;
                if (seen.add(session) && isOurs(unit)) {
                    new EclipseLinkHooks(new Foreign(session), unit.getPersistenceUnitName()).install();
                }
            }
        }
        sizeWhenSeen = ready;
    }

    private static boolean isOurs(PersistenceUnitInfo unit) {
        try {
            return Class.forName(AggregateRoot.class.getName(), false, unit.getClassLoader()) == AggregateRoot.class;
        } catch (ClassNotFoundException | LinkageError | IllegalStateException anotherApplications) {
            return false;
        }
    }
}
