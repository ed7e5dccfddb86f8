package io.outboxee.internal.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Who takes events on this node. The listeners are in calling order. */
public record Subscribers(
        List<Subscriber> listeners, @Nullable Relay relay) {

    /** A node with these claims nothing. */
    public static final Subscribers NONE = new Subscribers(List.of(), null);

    boolean isEmpty() {
        return listeners.isEmpty() && relay == null;
    }
}
