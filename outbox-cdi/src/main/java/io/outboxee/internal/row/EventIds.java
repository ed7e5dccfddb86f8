package io.outboxee.internal.row;

import jakarta.json.JsonException;
import jakarta.json.spi.JsonProvider;
import jakarta.json.stream.JsonParser;
import jakarta.json.stream.JsonParserFactory;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The event id of a row that stores none, as LaraFly's do. Inboxes store it, so the rules can never change. */
public final class EventIds {
    public static final String OCCURRED_AT = "occurredAt";

    private static final JsonParserFactory PARSERS = JsonProvider.provider().createParserFactory(Map.of());

    private EventIds() {}

    /** Returns the stored id, or else that of the domain event in the payload, or else a hash of the row. */
    public static String of(StoredRow row, String payload) {
        if (row.eventId() != null) {
            return row.eventId();
        }
        String own;
        try {
            RowJson.scalars(row.headers());
            own = Objects.requireNonNullElse(ofDomainEvent(payload), "");
        } catch (JsonException undecodable) {
            own = "";
        }
        try {
            return ColumnText.identifier("eventId", own);
        } catch (IllegalArgumentException unusable) {
            String text =
                    own.isBlank() ? row.id() + "\n" + row.eventType() + "\n" + row.destination() + "\n" + payload : own;
            return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString();
        }
    }

    /**
     * Returns the payload's {@code eventId} if it also has {@code occurredAt}. Without that, the id may be business
     * data, such as the id of a concert, and different events would be taken for repeats.
     */
    public static @Nullable String ofDomainEvent(String payload) {
        String id = RowJson.scalars(payload).get("eventId");
        return id != null && saysWhenItOccurred(payload) ? id : null;
    }

    private static boolean saysWhenItOccurred(String object) {
        try (JsonParser parser = PARSERS.createParser(new StringReader(object))) {
            parser.next();
            while (parser.next() == JsonParser.Event.KEY_NAME) {
                boolean named = parser.getString().equals(OCCURRED_AT);
                JsonParser.Event value = parser.next();
                if (named) {
                    return value != JsonParser.Event.VALUE_NULL;
                }
                if (value == JsonParser.Event.START_OBJECT) {
                    parser.skipObject();
                } else if (value == JsonParser.Event.START_ARRAY) {
                    parser.skipArray();
                }
            }
            return false;
        }
    }
}
