package io.outboxee.testing.broker;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Collects the messages of one destination, in the order in which the broker hands them out. */
public final class Receiver implements AutoCloseable {

    private final Callable<List<Received>> poll;
    private final AutoCloseable client;
    private final List<Received> received = new ArrayList<>();

    Receiver(Callable<List<Received>> poll, AutoCloseable client) {
        this.poll = poll;
        this.client = client;
    }

    /** All messages so far, repeats included, once this many different events are among them. */
    public List<Received> awaitEvents(int count) {
        await().alias(count + " events at the broker")
                .atMost(Duration.ofSeconds(60))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(5))
                .until(() -> {
                    received.addAll(poll.call());
                    return eventIds().size() >= count;
                });
        return List.copyOf(received);
    }

    private Set<String> eventIds() {
        return received.stream().map(Received::eventId).collect(Collectors.toSet());
    }

    @Override
    public void close() throws Exception {
        client.close();
    }

    /** A message, with the broker's own headers and its record key or message group. */
    public record Received(String eventId, @Nullable String key, Map<String, String> headers, String body) {}
}
