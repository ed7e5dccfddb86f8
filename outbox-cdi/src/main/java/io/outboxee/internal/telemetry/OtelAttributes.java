package io.outboxee.internal.telemetry;

import static io.opentelemetry.api.common.AttributeKey.stringKey;

import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import io.outboxee.EventEnvelope;

/** The attributes of our spans and metrics: LaraFly's, and OpenTelemetry's for messaging. */
final class OtelAttributes {

    static final String SCOPE = "io.outboxee";
    static final String PUBLISH = "publish";
    static final String PROCESS = "process";

    static final AttributeKey<String> MESSAGE_ID = stringKey("messaging.message.id");

    static final AttributeKey<String> SUBSCRIBER = stringKey("firefly.eda.subscriber");
    static final AttributeKey<String> SUBSCRIPTION = stringKey("firefly.eda.subscription");
    static final AttributeKey<String> CONNECTION = stringKey("firefly.eda.connection");
    static final AttributeKey<String> ERROR_TYPE = stringKey("error.type");

    private static final AttributeKey<String> SYSTEM = stringKey("messaging.system");
    private static final AttributeKey<String> OPERATION_NAME = stringKey("messaging.operation.name");
    private static final AttributeKey<String> OPERATION = stringKey("messaging.operation.type");
    private static final AttributeKey<String> DESTINATION = stringKey("messaging.destination.name");
    private static final AttributeKey<String> EVENT_TYPE = stringKey("firefly.eda.event_type");

    private OtelAttributes() {}

    static AttributesBuilder of(String eventType) {
        return Attributes.builder().put(SYSTEM, "firefly-eda").put(EVENT_TYPE, eventType);
    }

    /** The conventions require the operation's name on every {@code messaging.*} metric and span. */
    static AttributesBuilder of(String operation, String eventType) {
        return of(eventType).put(OPERATION, operation).put(OPERATION_NAME, operation);
    }

    static AttributesBuilder of(String operation, String destination, String eventType) {
        return of(operation, eventType).put(DESTINATION, destination);
    }

    static Attributes ofCall(EventEnvelope event, String subscriber) {
        return of(PROCESS, event.destination(), event.eventType())
                .put(SUBSCRIBER, subscriber)
                .put(SUBSCRIPTION, event.subscription())
                .build();
    }
}
