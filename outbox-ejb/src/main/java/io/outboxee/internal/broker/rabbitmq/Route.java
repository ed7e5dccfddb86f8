package io.outboxee.internal.broker.rabbitmq;

import io.outboxee.internal.log.LogText;

/** Where a message goes. */
record Route(String exchange, String key) {

    /** The first slash parts the exchange from the routing key; without one, all of it is the key. */
    static Route of(String destination, String defaultExchange) {
        int slash = destination.indexOf('/');
        return slash < 0
                ? new Route(defaultExchange, destination)
                : new Route(destination.substring(0, slash), destination.substring(slash + 1));
    }

    @Override
    public String toString() {
        return "exchange " + LogText.quote(exchange) + ", routing key " + LogText.quote(key);
    }
}
