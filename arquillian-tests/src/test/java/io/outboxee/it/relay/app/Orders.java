package io.outboxee.it.relay.app;

import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import java.util.stream.Collectors;

@Path("orders")
@RequestScoped
@Produces("text/plain")
public class Orders {

    @Inject
    Checkout checkout;

    @Inject
    Journal journal;

    @POST
    public void place(
            @QueryParam("batch") String batch,
            @QueryParam("count") int count,
            @QueryParam("type") String type,
            @QueryParam("destination") String destination,
            @QueryParam("key") String key,
            @QueryParam("tenant") String tenant) {
        Tenants.CURRENT.set(tenant);
        try {
            checkout.place(batch, count, type == null ? "order.placed" : type, destination, key);
        } finally {
            Tenants.CURRENT.remove();
        }
    }

    @GET
    @Path("journal")
    public String journal() {
        return String.join("\n", journal.lines());
    }

    /** Those of the whole server. */
    @GET
    @Path("threads")
    public String threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !isOfWildFlysOwnArtemis(thread))
                .map(Thread::getName)
                .collect(Collectors.joining("\n"));
    }

    // WildFly's client starts threads at any time, and they are named like those of a client in the application.
    private static boolean isOfWildFlysOwnArtemis(Thread thread) {
        ClassLoader loader = thread.getContextClassLoader();
        return loader != null && String.valueOf(loader.getName()).startsWith("org.apache.activemq.artemis");
    }
}
