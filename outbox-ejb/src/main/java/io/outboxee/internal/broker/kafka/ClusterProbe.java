package io.outboxee.internal.broker.kafka;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** To a consumer, a quiet topic, a missing topic and a missing cluster all look the same. This asks which it is. */
final class ClusterProbe implements ConsumerRebalanceListener {

    /** While messages flow it asks less often, as a partition that is down makes the others wait for the answer. */
    private static final int STEPS_WHEN_BUSY = 3;

    private static final int STEPS_TO_JOIN = 4;

    private final List<String> topics;
    private final Duration step;
    private final Set<String> everMissing;
    private boolean asked;
    private long askedAt;
    private boolean joined;
    private long joiningSince = System.nanoTime();
    private @Nullable String outage;

    /** It adds each topic that it finds missing to the set. */
    ClusterProbe(List<String> topics, Duration step, Set<String> everMissing) {
        this.everMissing = everMissing;
        this.topics = topics;
        this.step = step;
    }

    void runIfDue(Consumer<?, ?> client, boolean idle) {
        if (!asked || hasPassed(askedAt, idle ? 1 : STEPS_WHEN_BUSY)) {
            outage = ask(client).orElse(null);
            asked = true;
            askedAt = System.nanoTime();
        }
    }

    Optional<String> outage() {
        return Optional.ofNullable(outage);
    }

    private Optional<String> ask(Consumer<?, ?> client) {
        List<String> missing = new ArrayList<>();
        List<TopicPartition> partitions = new ArrayList<>();
        try {
            for (String topic : topics) {
                List<PartitionInfo> found = client.partitionsFor(topic, step);
                if (found.isEmpty()) {
                    missing.add(topic);
                    everMissing.add(topic);
                }
                found.forEach(each -> partitions.add(new TopicPartition(topic, each.partition())));
            }
            // The partitions may have come from the client's cache, but this must come from each one's leader.
            client.endOffsets(partitions, step);
        } catch (TimeoutException silent) {
            joiningSince = System.nanoTime();
            return Optional.of("Kafka, or the leader of a partition, gave no answer within " + step.toMillis() + " ms");
        }
        if (!missing.isEmpty()) {
            return Optional.of("Kafka has no topic " + String.join(" and no topic ", missing));
        }
        return joined || !client.assignment().isEmpty() || !hasPassed(joiningSince, STEPS_TO_JOIN)
                ? Optional.empty()
                : Optional.of("the consumer group has not admitted this node yet. It may be waiting for a member that"
                        + " died, or have no coordinator");
    }

    private boolean hasPassed(long since, int steps) {
        return System.nanoTime() - since > steps * step.toNanos();
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        joined = false;
        joiningSince = System.nanoTime();
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        joined = true;
    }
}
