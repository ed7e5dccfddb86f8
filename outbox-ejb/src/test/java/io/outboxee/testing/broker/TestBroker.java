package io.outboxee.testing.broker;

import java.util.List;
import java.util.Map;

/** A real broker on loopback, which a test can take away and read with the broker's ordinary client. */
public interface TestBroker extends AutoCloseable {

    /** The application's config for relaying to this broker. */
    Map<String, String> config();

    /** The same with another password. */
    Map<String, String> config(String password);

    /** A destination that nothing was sent to. */
    default String newDestination() {
        String destination = missingDestination();
        create(destination);
        return destination;
    }

    /** A destination that the broker refuses until it is created. */
    String missingDestination();

    void create(String destination);

    /** One example of each way in which this broker refuses a message. */
    List<Refusal> refusals();

    /** Reads a destination from its start. Open it while the broker is up. */
    Receiver receiver(String destination);

    /** The name under which a header travels. */
    default String headerName(String header) {
        return header;
    }

    void stop();

    void start();

    @Override
    void close();

    /** An event with this destination and a header of this many euro signs gets a reason that holds this text. */
    record Refusal(String destination, int headerLength, String reason) {}
}
