package io.outboxee.internal.broker.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.LongString;
import io.outboxee.internal.broker.BrokerSettings;
import io.outboxee.internal.config.InboundConfig;
import io.outboxee.internal.inbound.InboundMessage;
import io.outboxee.internal.inbound.InboundSource;
import io.outboxee.internal.inbound.MessageText;
import io.outboxee.internal.row.NewRow;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One consumer of a queue that is already there. It acknowledges a batch with its last message. */
public final class RabbitSource implements InboundSource {

    /** The most messages that the broker hands out unacknowledged, and so the most that are in memory. */
    private static final int PREFETCH = 250;

    private static final int LONGEST_NAME_BYTES = 255;
    private static final int CLOSE_MILLIS = 1000;
    private static final int HEARTBEAT_SECONDS = 10;

    /** RabbitMQ's own ceiling. The client would drop its connection at a body above its limit, again and again. */
    private static final int LARGEST_BODY = 512 << 20;

    /** These differ from one delivery of a message to the next. */
    private static final Set<String> BROKERS_HEADERS = Set.of("x-delivery-count", "x-acquired-count");

    private final String name;
    private final String queue;
    private final ConnectionFactory factory;
    private @Nullable Connection connection;
    private @Nullable Subscription subscription;

    public RabbitSource(InboundConfig config, BrokerSettings settings) {
        name = config.name();
        queue = config.source().text();
        if (queue.contains(",") || queue.getBytes(UTF_8).length > LONGEST_NAME_BYTES) {
            throw config.source().mustBe("one queue, of up to 255 bytes. Give each queue an inbound name of its own");
        }
        factory = RabbitDownstream.factory(settings);
        factory.setChannelRpcTimeout(2 * settings.stepMillis());
        factory.setMaxInboundMessageBodySize(LARGEST_BODY);
        // A consumer sends nothing while its queue is empty, so only a heartbeat shows that the line is dead.
        if (factory.getRequestedHeartbeat() == ConnectionFactory.DEFAULT_HEARTBEAT) {
            factory.setRequestedHeartbeat(HEARTBEAT_SECONDS);
        }
    }

    @Override
    public List<InboundMessage> poll(Duration wait) throws IOException, TimeoutException, InterruptedException {
        if (subscription == null) {
            Connection opened = factory.newConnection("outbox inbound " + name);
            connection = opened;
            subscription = new Subscription(opened.createChannel());
        }
        return subscription.poll(wait);
    }

    @Override
    public void acknowledge() throws IOException {
        Objects.requireNonNull(subscription).acknowledge();
    }

    @Override
    public void close() {
        Connection open = connection;
        connection = null;
        subscription = null;
        if (open != null) {
            open.abort(CLOSE_MILLIS);
        }
    }

    private InboundMessage message(Delivery delivery) {
        AMQP.BasicProperties properties = delivery.getProperties();
        Map<String, String> headers = new LinkedHashMap<>();
        if (properties.getHeaders() != null) {
            properties
                    .getHeaders()
                    .forEach((header, value) -> text(value).ifPresent(text -> headers.put(header, text)));
        }
        headers.keySet().removeAll(BROKERS_HEADERS);
        if (properties.getCorrelationId() != null) {
            headers.putIfAbsent(NewRow.CORRELATION_HEADER, properties.getCorrelationId());
        }
        return new InboundMessage(
                queue, properties.getMessageId(), null, properties.getType(), headers, delivery.getBody(), null);
    }

    /** Tables and arrays, such as {@code x-death}, have no place among an event's headers. */
    @SuppressWarnings("JavaUtilDate") // The client's type for a timestamp.
    private static Optional<String> text(@Nullable Object value) {
        if (value instanceof LongString string) {
            return Optional.of(MessageText.of(string.getBytes()));
        }
        if (value instanceof byte[] bytes) {
            return Optional.of(MessageText.of(bytes));
        }
        if (value instanceof Date time) {
            return Optional.of(time.toInstant().toString());
        }
        return value instanceof Number || value instanceof Boolean ? Optional.of(value.toString()) : Optional.empty();
    }

    /** Delivery tags hold for one channel, so nothing of this outlives it. */
    private final class Subscription {
        private final Channel channel;
        private final BlockingQueue<Delivery> arrived = new LinkedBlockingQueue<>();
        private volatile boolean cancelled;
        private long lastTag;

        Subscription(Channel channel) throws IOException {
            this.channel = channel;
            channel.basicQos(PREFETCH);
            channel.basicConsume(queue, false, (tag, delivery) -> arrived.add(delivery), tag -> cancelled = true);
        }

        List<InboundMessage> poll(Duration wait) throws IOException, InterruptedException {
            Delivery next = arrived.poll(wait.toNanos(), TimeUnit.NANOSECONDS);
            if (!channel.isOpen()) {
                throw new IOException("the channel was closed", channel.getCloseReason());
            }
            if (cancelled) {
                throw new IOException(
                        "RabbitMQ has cancelled the consumer: the queue was deleted, or its node is down");
            }
            List<InboundMessage> messages = new ArrayList<>();
            long bytes = 0;
            while (next != null) {
                messages.add(message(next));
                lastTag = next.getEnvelope().getDeliveryTag();
                bytes += next.getBody().length;
                next = bytes < BATCH_BYTES ? arrived.poll() : null;
            }
            return messages;
        }

        void acknowledge() throws IOException {
            channel.basicAck(lastTag, true);
        }
    }
}
