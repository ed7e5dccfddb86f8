package io.outboxee.it.container.node;

import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;

public class Unscoped {

    @EventListener("a")
    public void hear(EventEnvelope event) {}
}
