package io.outboxee.shop.web;

import io.outboxee.OutboxAdmin;
import io.outboxee.Subscriptions;
import io.outboxee.shop.history.PurchaseHistory;
import io.outboxee.shop.history.Purchases;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Shows what a customer has bought, and erases a customer. A real shop would ask who is calling. */
@Path("customers/{id}")
@Produces(MediaType.APPLICATION_JSON)
@ApplicationScoped
public class CustomerResource {
    @Inject
    Purchases purchases;

    @Inject
    OutboxAdmin admin;

    @Inject
    Subscriptions subscriptions;

    @GET
    public List<View> show(@PathParam("id") String id) {
        return purchases.of(Input.parameter("id", id).id()).stream()
                .map(purchase ->
                        new View(purchase.orderId(), purchase.customer().name(), purchase.units()))
                .toList();
    }

    /** The outbox cannot erase the shop's own table, so that is rebuilt. A large shop would update the few rows instead. */
    @DELETE
    public Map<String, Long> erase(@PathParam("id") String id) {
        String subject = Input.parameter("id", id).id();
        try {
            return Map.of("erasedEvents", admin.erase(subject));
        } finally {
            // Even an erasure that is incomplete has changed events, and their old values must leave the table.
            subscriptions.rebuild(PurchaseHistory.SUBSCRIPTION);
        }
    }

    public record View(String orderId, @Nullable String name, int units) {}
}
