package io.outboxee.internal.broker.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Return;
import io.outboxee.internal.broker.Parcel;
import io.outboxee.internal.row.NewRow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Publishes mandatory, persistent messages, and answers their parcels from the broker's returns and confirms. */
final class ConfirmedChannel {

    private static final int PERSISTENT = 2;
    private static final int MAX_PROPERTY_BYTES = 255;

    private final Channel channel;
    private final NavigableMap<Long, Sent> unconfirmed = new ConcurrentSkipListMap<>();
    // An unroutable message is returned first, and then confirmed like any other.
    private final Map<Identity, String> returned = new ConcurrentHashMap<>();

    private final Set<Route> nacking = ConcurrentHashMap.newKeySet();

    ConfirmedChannel(Channel channel) throws IOException {
        this.channel = channel;
        channel.confirmSelect();
        channel.addReturnListener(this::noteReturn);
        channel.addConfirmListener(
                (tag, multiple) -> answer(tag, multiple, true), (tag, multiple) -> answer(tag, multiple, false));
    }

    /**
     * Publishes the parcels and waits for their answers. One queue's nack does not keep a message from the other queues
     * of its route, so each retry is a repeat to them. That is why one message goes ahead on a route that has nacked.
     */
    void send(List<Parcel> parcels, Function<Parcel, Route> routes) throws IOException, InterruptedException {
        Set<Route> probed = new HashSet<>();
        List<Parcel> behind = new ArrayList<>();
        Set<Route> suspects = Set.copyOf(nacking);
        for (Parcel parcel : parcels) {
            Route route = routes.apply(parcel);
            if (suspects.contains(route) && !probed.add(route)) {
                behind.add(parcel);
            } else {
                publish(parcel, route);
            }
        }
        awaitAnswers();
        Set<Route> stillNacking = Set.copyOf(nacking);
        for (Parcel parcel : behind) {
            Route route = routes.apply(parcel);
            if (stillNacking.contains(route)) {
                defer(parcel, route);
            } else {
                publish(parcel, route);
            }
        }
        awaitAnswers();
    }

    // A nack gives no reason, and none of its causes lies in the message.
    private static void defer(Parcel parcel, Route route) {
        parcel.defer("basic.nack: a queue is full, or its node or quorum is down, for " + route);
    }

    private void publish(Parcel parcel, Route route) throws IOException {
        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .deliveryMode(PERSISTENT)
                .contentType(parcel.contentType())
                .messageId(ifItFits(parcel.event().eventId()))
                .type(ifItFits(parcel.event().eventType()))
                .correlationId(ifItFits(parcel.event().headers().get(NewRow.CORRELATION_HEADER)))
                .headers(new LinkedHashMap<>(parcel.headers()))
                .build();
        unconfirmed.put(channel.getNextPublishSeqNo(), new Sent(parcel, route));
        channel.basicPublish(
                route.exchange(), route.key(), true, properties, parcel.body().getBytes(UTF_8));
    }

    private void awaitAnswers() throws InterruptedException {
        channel.waitForConfirms();
        returned.clear();
    }

    boolean isOpen() {
        return channel.isOpen();
    }

    void close() throws IOException {
        channel.abort();
    }

    private void noteReturn(Return message) {
        Route route = new Route(message.getExchange(), message.getRoutingKey());
        String eventId = String.valueOf(message.getProperties().getHeaders().get(Parcel.ID_HEADER));
        returned.put(new Identity(eventId, route), message.getReplyCode() + " " + message.getReplyText());
    }

    private void answer(long tag, boolean multiple, boolean taken) {
        Map<Long, Sent> answered = unconfirmed.subMap(multiple ? 0 : tag, true, tag, true);
        for (Sent sent : answered.values()) {
            String unroutable = returned.get(new Identity(sent.parcel().event().eventId(), sent.route()));
            if (unroutable != null) {
                sent.parcel().reject(unroutable + ": no queue is bound for " + sent.route());
            } else if (taken) {
                sent.parcel().accept();
            } else {
                defer(sent.parcel(), sent.route());
            }
            if (taken) {
                nacking.remove(sent.route());
            } else {
                nacking.add(sent.route());
            }
        }
        answered.clear();
    }

    // The same values travel as headers, which have room for them.
    private static @Nullable String ifItFits(@Nullable String value) {
        return value != null && value.getBytes(UTF_8).length <= MAX_PROPERTY_BYTES ? value : null;
    }

    private record Sent(Parcel parcel, Route route) {}

    private record Identity(String eventId, Route route) {}
}
