package io.outboxee.internal.engine;

import io.outboxee.internal.engine.routing.Membership;
import io.outboxee.internal.engine.routing.Registrar;
import io.outboxee.internal.model.Registry;
import io.outboxee.internal.model.Survey;
import io.outboxee.internal.store.SubscriptionStore;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Keeps this node in the registry, and asks once a poll interval which queues have work, so that an idle subscription
 * costs no transaction of its own.
 */
final class RegistryPoller {
    private static final int TRIES = 20;

    private final SubscriptionStore store;
    private final Membership node;
    private final Registrar registrar;
    private final Duration interval;
    private final Environment environment;
    private final Consumer<Survey> surveyed;
    private final Outage.Step step;
    private final Loop loop;

    private volatile Registry latest = Registry.EMPTY;
    private volatile Delay untilNext = Delay.NONE;

    RegistryPoller(
            SubscriptionStore store,
            Membership node,
            Duration interval,
            Outage outage,
            Environment environment,
            Consumer<Survey> surveyed) {
        this.store = store;
        this.node = node;
        this.environment = environment;
        this.surveyed = surveyed;
        // A node that is silent for long counts as gone.
        this.interval = Collections.min(List.of(interval, Registrar.HEARTBEAT));
        registrar = new Registrar(node);
        step = outage.step("reading the subscriptions");
        loop = new Loop(environment.executor(), () -> {
            untilNext = Delay.of(environment.now(), this.interval);
            step.run(this::poll);
        });
    }

    /** Takes note of a registry that a claim has read. */
    void met(Registry registry) {
        if (!node.isRegisteredIn(registry) || !registry.names().equals(latest.names())) {
            pollSoon();
        }
    }

    void tick(Instant now) {
        if (untilNext.isOver(now) && loop.isIdle()) {
            pollSoon();
        }
    }

    void pollSoon() {
        if (step.mayTry(environment.now())) {
            step.request(loop);
        }
    }

    boolean isIdle() {
        return loop.isIdle();
    }

    Optional<Stall> stall() {
        return step.stall();
    }

    /** On the caller's thread. The tables must be there. */
    synchronized void poll() throws SQLException {

        for (int tries = 0; tries < TRIES; tries++) {
            Survey survey = store.survey();
            Registry registry = survey.registry();
            Instant now = environment.now();
            if (registrar.isDue(registry, now)) {

                Registry updated = registrar.updated(registry, store.copies(), now);
                if (!store.save(registry, updated)) {
                    continue;
                }
                registrar.saved(now);
                survey = survey.with(updated);
            }
            latest = survey.registry();
            surveyed.accept(survey);
            return;
        }
        throw new SQLException(
                "Other nodes changed the subscriptions " + TRIES + " times while this one tried to register");
    }
}
