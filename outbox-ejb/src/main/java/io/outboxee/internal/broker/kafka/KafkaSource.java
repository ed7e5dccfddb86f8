package io.outboxee.internal.broker.kafka;

import io.outboxee.internal.broker.BrokerSettings;
import io.outboxee.internal.config.InboundConfig;
import io.outboxee.internal.inbound.InboundMessage;
import io.outboxee.internal.inbound.InboundSource;
import io.outboxee.internal.inbound.MessageText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** One member of a consumer group. It commits only the offsets of what has been stored. */
public final class KafkaSource implements InboundSource {

    private static final Pattern TOPIC = Pattern.compile("[A-Za-z0-9._-]{1,249}");
    private static final Duration CLOSE = Duration.ofSeconds(2);

    private final List<String> topics;
    private final Map<String, Object> properties;
    private final Duration step;
    private final Set<String> everMissing = new HashSet<>();
    /** Where a partition with no committed offset begins: earliest, latest, or a rule that is left to the client. */
    private final String start;

    private @Nullable Consumer<byte[], byte[]> consumer;
    private ClusterProbe probe;
    private boolean idle = true;

    public KafkaSource(InboundConfig config, BrokerSettings settings) {
        topics = config.source().list();
        if (topics.isEmpty() || !topics.stream().allMatch(TOPIC.asMatchPredicate())) {
            throw config.source().mustBe("topics between commas, each of up to 249 letters, digits, dots, _ and -");
        }
        properties = new HashMap<>(ConsumerProperties.from(config, settings.keys()));
        start = String.valueOf(properties.get(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG))
                .strip();
        if (start.equals("earliest") || start.equals("latest")) {
            // The client would apply the same rule, in silence, to offsets that retention has removed.
            properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        }
        step = Duration.ofMillis(settings.stepMillis());
        probe = new ClusterProbe(topics, step, everMissing);
    }

    @Override
    public List<InboundMessage> poll(Duration wait) {
        Consumer<byte[], byte[]> client = consumer();
        probe.runIfDue(client, idle);
        List<InboundMessage> messages = new ArrayList<>();
        try {
            client.poll(wait).forEach(record -> messages.add(message(record)));
        } catch (NoOffsetForPartitionException unread) {
            switch (start) {
                case "earliest" -> client.seekToBeginning(unread.partitions());
                case "latest" -> beginAtLatest(client, unread.partitions());
                default -> throw unread;
            }
        } catch (OffsetOutOfRangeException gone) {
            if (start.equals("none")) {
                throw gone;
            }
            gone.offsetOutOfRangePartitions()
                    .forEach((partition, wanted) -> messages.add(skipGap(client, partition, wanted, gone)));
        }
        idle = messages.isEmpty();
        return messages;
    }

    /**
     * Lets a group skip what a topic holds when the group first meets it, and nothing after that. So the end of each of its
     * partitions is committed at once: a restart or a rebalance before the first message would otherwise skip again. A
     * partition or a topic that is added later holds only newer messages, and is read from its beginning.
     */
    private void beginAtLatest(Consumer<?, ?> client, Set<TopicPartition> unread) {
        for (String topic :
                unread.stream().map(TopicPartition::topic).distinct().toList()) {
            Set<TopicPartition> all = client.partitionsFor(topic, step).stream()
                    .map(each -> new TopicPartition(topic, each.partition()))
                    .collect(Collectors.toSet());
            Map<TopicPartition, OffsetAndMetadata> committed = client.committed(all, step);
            if (committed.values().stream().allMatch(Objects::isNull)) {
                Map<TopicPartition, OffsetAndMetadata> starts = new HashMap<>();
                (everMissing.contains(topic) ? client.beginningOffsets(all, step) : client.endOffsets(all, step))
                        .forEach((partition, offset) -> starts.put(partition, new OffsetAndMetadata(offset)));
                commit(() -> client.commitSync(starts, step));
            } else {
                unread.stream()
                        .filter(partition -> all.contains(partition) && committed.get(partition) == null)
                        .forEach(added -> client.seekToBeginning(List.of(added)));
            }
        }
    }

    /** Moves on to what the partition still has, and returns a stand-in for the rest, which becomes a FAILED row. */
    private InboundMessage skipGap(
            Consumer<?, ?> client, TopicPartition partition, long wanted, OffsetOutOfRangeException gone) {
        OffsetAndMetadata fork = gone instanceof LogTruncationException cut
                ? cut.divergentOffsets().get(partition)
                : null;
        if (fork == null) {
            client.seekToBeginning(List.of(partition));
        } else {
            client.seek(partition, fork);
        }
        long next = client.position(partition, step);
        String flaw = next > wanted
                ? "Kafka removed the offsets " + wanted + " to " + (next - 1) + " of " + partition
                        + " before they were read." + " Have their events sent again, and raise the topic's retention"
                : "Kafka no longer has " + partition + " up to the offset " + wanted
                        + ", as it was cut back or made anew." + " Unread events may be lost, and reading goes on from "
                        + next;
        return new InboundMessage(
                partition.topic(), partition + ":" + wanted + ":" + next, null, null, Map.of(), null, flaw);
    }

    @Override
    public void acknowledge() {
        commit(() -> consumer().commitSync(step));
    }

    private static void commit(Runnable offsets) {
        try {
            offsets.run();
        } catch (CommitFailedException | RebalanceInProgressException moved) {
            // The next poll rejoins. Whoever gets the partitions reads the batch again, and finds it in the inbox.
        }
    }

    @Override
    public Optional<String> outage() {
        return probe.outage();
    }

    @Override
    @SuppressWarnings("deprecation") // Its successor is in no client before 4.1.
    public void close() {
        Consumer<byte[], byte[]> client = consumer;
        consumer = null;
        if (client != null) {
            client.close(CLOSE);
        }
    }

    // Made here, not at deployment: the constructor fails while the brokers' names do not resolve.
    private Consumer<byte[], byte[]> consumer() {
        Consumer<byte[], byte[]> client = consumer;
        if (client == null) {
            client = new KafkaConsumer<>(properties);
            consumer = client;
            probe = new ClusterProbe(topics, step, everMissing);
            client.subscribe(topics, probe);
        }
        return client;
    }

    private static InboundMessage message(ConsumerRecord<byte[], byte[]> record) {
        Map<String, String> headers = new LinkedHashMap<>();
        for (Header header : record.headers()) {
            if (header.value() != null) {
                headers.put(header.key(), MessageText.of(header.value()));
            }
        }
        return new InboundMessage(
                record.topic(),
                // The time tells a topic from an earlier one of its name, whose offsets began at zero too.
                record.topic() + ":" + record.partition() + ":" + record.offset() + ":" + record.timestamp(),
                record.key() == null ? null : MessageText.of(record.key()),
                null,
                headers,
                record.value(),
                null);
    }
}
