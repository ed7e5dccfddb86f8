package io.outboxee.internal.platform.payara;

import io.outboxee.internal.consume.listener.CarriedContext;
import io.outboxee.internal.consume.listener.OutboxFault;
import io.outboxee.internal.platform.liberty.Liberty;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/**
 * The ways into an EAR's WARs. The outbox's threads belong to its EJB module, and Payara resolves a bean's
 * {@code @Resource} and {@code @PersistenceContext} in the module of the thread.
 */
public final class WebModules {

    private final ClassLoader ejbModule;
    private final Map<ClassLoader, Executor> entrances = new ConcurrentHashMap<>();

    public WebModules(ClassLoader ejbModule) {
        this.ejbModule = ejbModule;
    }

    /**
     * Whether this is the class loader of a WAR beneath the outbox's module. On WildFly, none is beneath another, and
     * Liberty resolves a bean's resources in the bean's own module.
     */
    public boolean needsEntrance(ClassLoader module) {
        return !Liberty.made(module)
                && Stream.iterate(module.getParent(), Objects::nonNull, ClassLoader::getParent)
                        .anyMatch(ejbModule::equals);
    }

    /** The executor runs a task on the caller's thread, in that WAR's context. */
    public void open(ClassLoader war, Executor entrance) {
        entrances.put(war, entrance);
    }

    public void runIn(ClassLoader war, CarriedContext.Work work) throws Exception {
        Callable<Boolean> call = () -> {
            work.run();
            return true;
        };
        FutureTask<Boolean> task = new FutureTask<>(call);
        try {
            Objects.requireNonNull(entrances.get(war), "it has not started").execute(() -> Enlistment.without(task));
        } catch (RuntimeException closed) {
            throw new OutboxFault("The listener's WAR cannot be entered", closed);
        }
        try {
            task.get();
        } catch (ExecutionException failure) {
            throw failure.getCause() instanceof Exception cause ? cause : failure;
        }
    }
}
