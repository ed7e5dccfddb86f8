package io.outboxee.internal.broker.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.broker.BrokerSettings;
import io.outboxee.internal.config.Key;
import io.outboxee.internal.config.Setting;
import io.outboxee.internal.row.NewRow;
import java.util.Map;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * A record's key, and the partition that the producer will choose for it.
 *
 * @param asLaraFly whether an event with no partition key is keyed by its correlation id, or else its type
 * @param hashed whether the producer places records in Kafka's usual way
 */
record RecordKeys(boolean asLaraFly, boolean hashed) {

    static RecordKeys of(BrokerSettings settings, Map<String, Object> properties) {
        return new RecordKeys(
                settings.keys().get(Key.KAFKA_LARAFLY_KEY).map(Setting::flag).orElse(false),
                !properties.containsKey("partitioner.class")
                        && !Boolean.parseBoolean(String.valueOf(properties.get("partitioner.ignore.keys"))));
    }

    @Nullable
    String of(EventEnvelope event) {
        return event.partitionKey()
                .orElse(asLaraFly ? event.headers().getOrDefault(NewRow.CORRELATION_HEADER, event.eventType()) : null);
    }

    /** Null if that cannot be foreseen. */
    @Nullable
    Integer partitionOf(EventEnvelope event, int partitions) {
        String key = of(event);
        return key == null || !hashed ? null : Utils.toPositive(Utils.murmur2(key.getBytes(UTF_8))) % partitions;
    }

    /** Whether any partition will do. */
    boolean isFree(EventEnvelope event) {
        return hashed && of(event) == null;
    }
}
