package io.outboxee.internal.broker.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.outboxee.internal.broker.BrokerConnection;
import io.outboxee.internal.broker.Parcel;
import io.outboxee.internal.log.LogText;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** One producer, with a whole batch in flight at once. */
final class KafkaConnection implements BrokerConnection {

    private final Map<String, Object> properties;
    private final MissingTopics missingTopics;
    private volatile @Nullable Producer<String, String> producer;

    KafkaConnection(Map<String, Object> properties, MissingTopics missingTopics) {
        this.properties = properties;
        this.missingTopics = missingTopics;
    }

    @Override
    public void send(List<Parcel> parcels) throws Exception {
        Producer<String, String> client = producer();
        Set<String> topics = parcels.stream().map(KafkaConnection::topic).collect(Collectors.toSet());
        Map<String, Throwable> missing = missingTopics.stillMissing(topics);
        Map<Parcel, Exception> failures = new ConcurrentHashMap<>();
        for (Parcel parcel : parcels) {
            String topic = topic(parcel);
            if (!missing.containsKey(topic)) {
                start(client, parcel, failures);
                // A failure this early means that the record never left.
                Exception early = failures.get(parcel);
                if (early instanceof TimeoutException) {
                    missing.putAll(missingTopics.afterWaitingFor(topic, topics));
                }
                if (early != null && !missing.containsKey(topic) && !refusesItsOwnRecord(early)) {
                    break;
                }
            }
            Throwable reason = missing.get(topic);
            if (reason != null) {
                parcel.reject("topic " + LogText.quote(topic) + ": " + LogText.describe(reason));
            }
        }
        client.flush();
        judge(failures, parcels.size() == 1);
    }

    // The future says no more than the callback, which also answers for a batch that is cut short.
    @SuppressWarnings("FutureReturnValueIgnored")
    private static void start(Producer<String, String> client, Parcel parcel, Map<Parcel, Exception> failures) {
        ProducerRecord<String, String> record = new ProducerRecord<>(
                topic(parcel), parcel.event().partitionKey().orElse(null), parcel.body());
        parcel.headers().forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
        client.send(record, (written, failure) -> {
            if (failure == null) {
                parcel.accept();
            } else {
                failures.put(parcel, failure);
            }
        });
    }

    private static void judge(Map<Parcel, Exception> failures, boolean alone) throws Exception {
        Exception outage = null;
        for (Map.Entry<Parcel, Exception> entry : failures.entrySet()) {
            Parcel parcel = entry.getKey();
            Exception failure = entry.getValue();
            if (parcel.isAnswered()) {
                continue;
            }
            if (refusesItsOwnRecord(failure) || (alone && refusesARecordBatch(failure))) {
                parcel.reject(failure);
            } else if (alone || failure instanceof TimeoutException) {
                outage = failure;
            }
        }
        if (outage != null) {
            throw outage;
        }
    }

    private static boolean refusesItsOwnRecord(Exception failure) {
        return failure instanceof RecordTooLargeException
                || failure instanceof TopicAuthorizationException
                || failure instanceof InvalidTopicException;
    }

    private static boolean refusesARecordBatch(Exception failure) {
        return failure instanceof InvalidRecordException
                || failure instanceof InvalidTimestampException
                || failure instanceof RecordBatchTooLargeException
                || failure instanceof PolicyViolationException;
    }

    private static String topic(Parcel parcel) {
        return parcel.event().destination();
    }

    // Made here, not at deployment: the constructor fails while the brokers' names do not resolve.
    private Producer<String, String> producer() {
        Producer<String, String> client = producer;
        if (client == null) {
            client = new KafkaProducer<>(properties);
            producer = client;
        }
        return client;
    }

    @Override
    public void close() {
        Producer<String, String> client = producer;
        try {
            if (client != null) {
                client.close(Duration.ZERO);
            }
        } finally {
            missingTopics.close();
        }
    }
}
