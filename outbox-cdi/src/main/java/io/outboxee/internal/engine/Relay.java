package io.outboxee.internal.engine;

import io.outboxee.spi.Downstream;
import java.util.function.Predicate;

/** The subscriber that comes after the listeners and takes its events in batches. */
public record Relay(Predicate<String> wants, Downstream downstream) {

    /** Its subscriber id, which no listener may take. */
    public static final String ID = "firefly.eda.relay";
}
