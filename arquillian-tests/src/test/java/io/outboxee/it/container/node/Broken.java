package io.outboxee.it.container.node;

import io.outboxee.DomainEvent;
import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import io.outboxee.EventType;
import jakarta.ejb.Asynchronous;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;

@Stateless
public class Broken {

    @EventListener(value = "a", id = "apart", idempotent = true)
    @TransactionAttribute(TransactionAttributeType.REQUIRES_NEW)
    public void apart(EventEnvelope event) {}

    @EventListener("a")
    void hidden(EventEnvelope event) {}

    @EventListener(value = "a", id = "twice")
    public void first(EventEnvelope event) {}

    @EventListener(value = "a", id = "twice")
    public void second(EventEnvelope event) {}

    @EventListener
    public void one(One event) {}

    @EventListener
    public void other(Other event) {}

    @EventListener(value = "a", idempotent = true)
    public void nameless(EventEnvelope event) {}

    @EventListener("a")
    @TransactionAttribute(TransactionAttributeType.MANDATORY)
    public void demanding(EventEnvelope event) {}

    @EventListener("a")
    @Asynchronous
    public void hasty(EventEnvelope event) {}

    @EventListener("a")
    public void greedy(One one, Other other) {}

    @EventListener
    public void vague(DomainEvent event) {}

    @EventType("same")
    public record One() {}

    @EventType("same")
    public record Other() {}
}
