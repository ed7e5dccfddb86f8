package io.outboxee.internal.platform.listener;

import io.outboxee.EventFailed;
import io.outboxee.EventListener;
import io.outboxee.internal.consume.EngineObserver;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.internal.consume.listener.CarriedContext;
import io.outboxee.internal.consume.listener.Tracing;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.payload.PayloadCheck;
import io.outboxee.internal.payload.PayloadReader;
import io.outboxee.internal.payload.PersonalData;
import io.outboxee.internal.platform.ContextLoader;
import io.outboxee.internal.platform.payara.WebModules;
import io.outboxee.internal.subscription.ReadModel;
import io.outboxee.internal.write.Transactions;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.inject.UnproxyableResolutionException;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.Executor;

/** Connects the engine to the application's listeners and observers. */
@Dependent
public class Listeners {

    private static final System.Logger LOG = System.getLogger(Listeners.class.getName());

    @Inject
    BeanManager beans;

    @Inject
    ListenerCatalog catalog;

    @Inject
    WebModules wars;

    @Inject
    JtaInbox inbox;

    @Inject
    PayloadReader reader;

    @Inject
    PayloadCheck payloadCheck;

    @Inject
    PersonalData personal;

    @Inject
    CarriedContext context;

    @Inject
    Tracing tracing;

    @Inject
    Event<EventFailed> failures;

    /** The listeners, in the order in which they are called. Throws, naming the method, if one cannot work. */
    public List<Subscriber> subscribers(Transactions transactions) {
        payloadCheck.checkTypes();
        personal.checkTypes();
        DeliveryScope scope = new DeliveryScope(beans, transactions);
        var services = new BeanListener.Services(transactions, inbox, reader, context, tracing);
        return catalog.inCallingOrder().stream()
                .map(listener -> subscriber(listener, scope, services))
                .toList();
    }

    /** What the application's {@code OnRebuild} methods empty. They run on the executor. */
    public List<ReadModel> readModels(Transactions transactions, Executor executor) {
        DeliveryScope scope = new DeliveryScope(beans, transactions);
        return catalog.rebuildMethods()
                .models(
                        method -> new ListenerBean(beans, method),
                        method -> inModuleOf(method, scope),
                        transactions,
                        executor);
    }

    /** Fires {@link EventFailed}. */
    public EngineObserver failureNotices(Transactions transactions) {
        DeliveryScope scope = new DeliveryScope(beans, transactions);
        return new EngineObserver() {
            @Override
            public void failed(EventFailed notice) {
                try {
                    scope.run(() -> failures.fire(notice));
                } catch (Exception | Error failure) {
                    LOG.log(Level.WARNING, "An observer of EventFailed threw", LogText.withoutMessages(failure));
                }
            }
        };
    }

    private Subscriber subscriber(ListenerMethod listener, DeliveryScope scope, BeanListener.Services services) {
        try {

            return new BeanListener(
                    listener,
                    new ListenerBean(beans, listener.method()),
                    inModuleOf(listener.method(), scope),
                    services);
        } catch (IllegalArgumentException | UnproxyableResolutionException broken) {
            throw new IllegalArgumentException(
                    ListenerCatalog.problem(EventListener.class, listener.name(), broken.getMessage()), broken);
        }
    }

    /** In an EAR the listener may be in another module than the outbox, and needs that one's class loader and names. */
    private Surroundings inModuleOf(BeanMethod method, DeliveryScope scope) {
        ClassLoader module = method.bean().getBeanClass().getClassLoader();
        if (wars.needsEntrance(module)) {
            return work -> wars.runIn(module, () -> scope.run(work));
        }
        return work -> {
            try (ContextLoader unused = ContextLoader.use(module)) {
                scope.run(work);
            }
        };
    }
}
