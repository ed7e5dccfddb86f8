package io.outboxee.contract;

import io.outboxee.spi.Downstream;

/** A test's downstream, and the types that go to it. */
record Relay(String subscription, String pattern, Downstream downstream) {
    Relay(String pattern, Downstream downstream) {
        this("relay", pattern, downstream);
    }

    Relay(Downstream downstream) {
        this("*", downstream);
    }
}
