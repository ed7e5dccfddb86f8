package io.outboxee.internal.ejb;

import io.outboxee.internal.broker.Broker;
import io.outboxee.internal.broker.BrokerDownstream;
import io.outboxee.internal.broker.BrokerSettings;
import io.outboxee.internal.broker.MessageBodies;
import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.config.Settings;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.platform.ContextLoader;
import io.outboxee.internal.platform.DownstreamBeans;
import io.outboxee.internal.relay.RelaySubscriber;
import io.outboxee.internal.telemetry.Telemetry;
import io.outboxee.spi.Downstream;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.Resource;
import jakarta.ejb.ConcurrencyManagement;
import jakarta.ejb.ConcurrencyManagementType;
import jakarta.ejb.Singleton;
import jakarta.ejb.TransactionManagement;
import jakarta.ejb.TransactionManagementType;
import jakarta.enterprise.concurrent.ManagedThreadFactory;
import jakarta.enterprise.context.spi.CreationalContext;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import java.lang.System.Logger.Level;
import java.time.Clock;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Owns the downstream. It is made before the engines start, and so is closed after they have stopped. */
@Singleton
@TransactionManagement(TransactionManagementType.BEAN)
@ConcurrencyManagement(ConcurrencyManagementType.BEAN)
public class OutboxRelay implements RelaySource {

    private static final System.Logger LOG = System.getLogger(OutboxRelay.class.getName());

    @Resource
    ManagedThreadFactory threadFactory;

    @Inject
    Settings settings;

    @Inject
    OutboxConfig config;

    @Inject
    DownstreamBeans candidates;

    @Inject
    BeanManager beans;

    @Inject
    Telemetry telemetry;

    @Inject
    EarlyStop stop;

    private @Nullable Subscriber relay;

    @PostConstruct
    void start() {
        String name = config.relay().downstream();
        if (name != null) {
            DownstreamChoice choice = new DownstreamChoice(name, candidates.all());
            Downstream downstream = choice.bean().map(this::open).orElseGet(() -> open(choice.broker()));
            relay = new RelaySubscriber(
                    config.relaySubscription(),
                    config.relay().events(),
                    telemetry.around(downstream),
                    config.subscriptions().of(config.relaySubscription()).batchSize(),
                    Clock.systemUTC());
            LOG.log(Level.INFO, "The outbox relays " + config.relay().events() + " to " + LogText.quote(name));
        }
    }

    @Override
    public Optional<Subscriber> relay() {
        return Optional.ofNullable(relay);
    }

    private Downstream open(Broker broker) {
        MessageBodies bodies = new MessageBodies(config.relay().format(), Clock.systemUTC());
        BrokerDownstream adapter = broker.adapter(
                new BrokerSettings(settings, bodies, config.engine().lease(), this::newThread));
        stop.first(adapter::close);
        return adapter;
    }

    private Thread newThread(Runnable work) {
        Thread thread = threadFactory.newThread(work);
        thread.setName("outbox-broker-client");
        return thread;
    }

    private Downstream open(Bean<?> bean) {
        CreationalContext<?> creation = beans.createCreationalContext(bean);
        Downstream own = (Downstream) beans.getReference(bean, Downstream.class, creation);
        stop.first(creation::release);
        return events -> {
            try (ContextLoader unused = ContextLoader.use(bean.getBeanClass().getClassLoader())) {
                return own.send(events);
            }
        };
    }
}
