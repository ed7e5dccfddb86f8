package io.outboxee.benchmark.app;

import io.outboxee.benchmark.app.Messages.Production;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Sends payloads to Kafka as fast as it takes them, with {@code acks=all} and no database. */
final class BareProducer {

    private static final String PREFIX = "firefly.eda.kafka.producer.";
    private static final Jsonb JSONB = JsonbBuilder.create();

    private BareProducer() {}

    static AutoCloseable start(Production production, Executor threads) {
        Tally tally = Tally.current();
        var producer = new KafkaProducer<>(properties(production), new StringSerializer(), new StringSerializer());
        producer.partitionsFor(production.topic());
        String[] aroundNumber = JSONB.toJson(OrderPlaced.now(0)).split("(?<=\"number\":)0");
        // Connecting is not timed: the relay stays connected between its turns.
        tally.start();
        CompletableFuture<Void> sending = CompletableFuture.runAsync(
                () -> {
                    for (int i = 0; i < production.events(); i++) {
                        int number = i;
                        String body = aroundNumber[0] + number + aroundNumber[1];
                        producer.send(new ProducerRecord<>(production.topic(), body), (stored, failure) -> {
                            if (failure == null) {
                                tally.count(number);
                            } else {
                                tally.fail(failure);
                            }
                        });
                    }
                    producer.flush();
                },
                threads);
        return () -> {
            try (producer) {
                sending.join();
            }
        };
    }

    private static Map<String, Object> properties(Production production) {
        Map<String, Object> properties = new HashMap<>(Map.of("acks", "all", "linger.ms", 10, "batch.size", 131_072));
        properties.put("bootstrap.servers", production.config().get("firefly.eda.kafka.brokers"));
        production.config().forEach((key, value) -> {
            if (key.startsWith(PREFIX)) {
                properties.put(key.substring(PREFIX.length()), value);
            }
        });
        return properties;
    }
}
