package io.outboxee.internal.broker.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** To a producer, a missing topic and a missing cluster are the same time-out. This asks the cluster which it is. */
final class MissingTopics {

    // Until then a topic costs one question, and after it another wait, which lets the cluster create it on demand.
    private static final long REMEMBER_NANOS = Duration.ofMinutes(1).toNanos();

    private final Map<String, Object> properties;
    private final int timeoutMillis;
    private final Map<String, Long> waitedFor = new HashMap<>();
    private volatile @Nullable Admin admin;

    MissingTopics(Map<String, Object> properties, int timeoutMillis) {
        this.properties = properties;
        this.timeoutMillis = timeoutMillis;
    }

    /** Of the topics that the producer lately waited for in vain, those that are still missing, with the reason. */
    Map<String, Throwable> stillMissing(Set<String> topics) throws ExecutionException, InterruptedException {
        waitedFor.values().removeIf(since -> System.nanoTime() - since > REMEMBER_NANOS);
        Set<String> suspects = topics.stream().filter(waitedFor::containsKey).collect(Collectors.toSet());
        return suspects.isEmpty() ? new HashMap<>() : ask(suspects);
    }

    /** The producer gave up on one topic. Asks about all of the batch's, so that they share that one wait. */
    Map<String, Throwable> afterWaitingFor(String topic, Set<String> topics)
            throws ExecutionException, InterruptedException {
        waitedFor.put(topic, System.nanoTime());
        return ask(topics);
    }

    private Map<String, Throwable> ask(Set<String> topics) throws ExecutionException, InterruptedException {
        Admin client = admin;
        if (client == null) {
            client = Admin.create(properties);
            admin = client;
        }
        Map<String, Throwable> missing = new HashMap<>();
        var answers = client.describeTopics(topics, new DescribeTopicsOptions().timeoutMs(timeoutMillis));
        for (var answer : answers.topicNameValues().entrySet()) {
            try {
                answer.getValue().get();
                waitedFor.remove(answer.getKey());
            } catch (ExecutionException e) {
                Throwable reason = e.getCause();
                if (!(reason instanceof UnknownTopicOrPartitionException
                        || reason instanceof TopicAuthorizationException
                        || reason instanceof InvalidTopicException)) {
                    throw e;
                }
                missing.put(answer.getKey(), reason);
            }
        }
        return missing;
    }

    void close() {
        Admin client = admin;
        if (client != null) {
            client.close(Duration.ZERO);
        }
    }
}
