package io.outboxee.shop.web;

import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.Map;

/** Answers a request with {@code {"error": cause}}. */
final class Refusal extends WebApplicationException {

    private static final long serialVersionUID = 1;

    Refusal(Response.Status status, String cause) {
        super(
                cause,
                Response.status(status)
                        .type(MediaType.APPLICATION_JSON)
                        .entity(Map.of("error", cause))
                        .build());
    }
}
