package io.outboxee.it.jpa;

import io.opentelemetry.context.Scope;
import io.outboxee.EventFailed;
import io.outboxee.EventListener;
import io.outboxee.EventPublisher;
import io.outboxee.PermanentFailure;
import io.outboxee.it.container.app.Sql;
import io.outboxee.spi.ContextPropagator;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.PersistenceContext;
import jakarta.persistence.PersistenceUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The application: its persistence units, a listener that copies what it hears, and observers. */
@ApplicationScoped
public class Bank {

    static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    private final Map<String, List<String>> notes = new ConcurrentHashMap<>();

    @PersistenceContext(unitName = "jta")
    EntityManager entities;

    @PersistenceUnit(unitName = "jta")
    EntityManagerFactory factory;

    @PersistenceUnit(unitName = "local")
    EntityManagerFactory local;

    @Inject
    EventPublisher publisher;

    public EntityManager entities() {
        return entities;
    }

    public EntityManager extended() {
        return factory.createEntityManager();
    }

    public EntityManager resourceLocal() {
        return local.createEntityManager();
    }

    /** The values that came this way for the key, in order. */
    public List<String> notes(String way, String key) {
        return notes.computeIfAbsent(way + " " + key, unused -> new CopyOnWriteArrayList<>());
    }

    @EventListener
    public void hear(Noted event) {
        notes("heard", event.key()).add(event.value());
        switch (event.value()) {
            case "answer-me" -> publisher.publish(Noted.of(event.key(), "answer"));
            case "fail-me" -> throw new PermanentFailure("as asked");
            default -> {}
        }
    }

    void failed(@Observes EventFailed failure) {
        publisher.publish(Noted.of(failure.envelope().eventId(), "mourned"));
    }

    void observe(@Observes Noted event) {
        notes("observed", event.key()).add(event.value());
        switch (event.value()) {
            case "chain" -> entities.find(Account.class, event.key()).change("chained");
            case "work" -> Sql.main().run("INSERT INTO account (id) VALUES (?)", event.key() + "-work");
            case "throw" -> throw new IllegalStateException("The observer objects");
            default -> {}
        }
    }

    void succeeded(@Observes(during = TransactionPhase.AFTER_SUCCESS) Noted event) {
        notes("succeeded", event.key()).add(event.value());
    }

    @ApplicationScoped
    public static class Tenants implements ContextPropagator {
        @Override
        public Map<String, String> capture() {
            return TENANT.get() == null ? Map.of() : Map.of("tenant", TENANT.get());
        }

        @Override
        public Scope restore(Map<String, String> headers) {
            return () -> {};
        }
    }
}
