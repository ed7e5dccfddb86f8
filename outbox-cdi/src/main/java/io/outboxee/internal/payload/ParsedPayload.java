package io.outboxee.internal.payload;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.RowJson;
import jakarta.json.JsonArrayBuilder;
import jakarta.json.JsonException;
import jakarta.json.JsonObject;
import jakarta.json.JsonObjectBuilder;
import jakarta.json.JsonStructure;
import jakarta.json.JsonValue;
import jakarta.json.spi.JsonProvider;
import jakarta.json.stream.JsonParser;
import jakarta.json.stream.JsonParserFactory;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A payload's text and its parsed form. It travels inside the envelope, so that a row is parsed once, however many
 * listeners and subscriptions read it.
 */
public final class ParsedPayload {

    static final JsonProvider JSON = JsonProvider.provider();

    private static final JsonParserFactory PARSERS =
            JSON.createParserFactory(Map.of("org.eclipse.parsson.maxBigDecimalLength", Scalars.MAX_DIGITS));

    // Parsed JSON takes many times the room of its text, and the engine bounds its memory by the text.
    private static final int LONGEST_KEPT = 8192;

    private final @Nullable String text;
    private final @Nullable JsonValue tree;

    ParsedPayload(@Nullable String text, @Nullable JsonValue tree) {
        this.text = text;
        this.tree = tree;
    }

    /**
     * Gives an envelope a row's payload, and a decoder that keeps the parsed form. Throws {@link JsonException} if the
     * text is not JSON. The envelope shows a scalar as {@code []}, as LaraFly does, but no class can be read from it.
     */
    public static EventEnvelope.Builder into(
            EventEnvelope.Builder envelope, String stored, EventEnvelope.Decoder decoder) {
        JsonValue tree = stored.length() > LONGEST_KEPT ? null : parseIfReadable(stored);
        String shown = tree instanceof JsonStructure ? stored : RowJson.checkedPayload(stored);
        ParsedPayload parsed = new ParsedPayload(stored, tree);
        return envelope.payload(shown).decoder(new EventEnvelope.Decoder() {
            @Override
            public <T> T read(String json, Class<T> type) {
                boolean isOwn = json.equals(shown);
                return isOwn && type == ParsedPayload.class
                        ? type.cast(parsed)
                        : decoder.read(isOwn ? stored : json, type);
            }
        });
    }

    /** The parsed payload that the envelope carries, or a new one if the envelope was not made from a row. */
    static ParsedPayload of(EventEnvelope event) {
        return event.payloadAs(ParsedPayload.class);
    }

    String text() {
        return text != null ? text : tree().toString();
    }

    JsonValue tree() {
        return tree != null ? tree : parse(Objects.requireNonNull(text));
    }

    /** Throws {@link Misfit} if the text is not JSON, or if an object has one name twice and so two meanings. */
    static JsonValue parse(String json) {
        return parse(json, false);
    }

    /** With {@code lastWins}, a repeated name is no failure. Erasure needs that, as it must clear such a payload too. */
    static JsonValue parse(String json, boolean lastWins) {
        try (JsonParser parser = PARSERS.createParser(new StringReader(json))) {
            JsonValue value = valueAt(parser.next(), parser, 1, lastWins);
            if (parser.hasNext()) {
                throw new JsonException("more text follows the value");
            }
            return value;
        } catch (Misfit twice) {
            throw twice;
        } catch (RuntimeException invalid) {
            throw new Misfit(PropertyPath.ROOT, "The payload is not valid JSON", invalid);
        }
    }

    // What only a listener cannot read, such as an endless number, must still reach the relay.
    private static @Nullable JsonValue parseIfReadable(String json) {
        try {
            return parse(json);
        } catch (Misfit unreadable) {
            return null;
        }
    }

    private static JsonValue valueAt(JsonParser.Event start, JsonParser parser, int depth, boolean lastWins) {
        if (start != JsonParser.Event.START_OBJECT && start != JsonParser.Event.START_ARRAY) {
            return parser.getValue();
        }
        if (depth > RowJson.MAX_DEPTH) {
            throw new JsonException("nested deeper than " + RowJson.MAX_DEPTH + " levels");
        }
        if (start == JsonParser.Event.START_ARRAY) {
            JsonArrayBuilder items = JSON.createArrayBuilder();
            for (JsonParser.Event next = parser.next(); next != JsonParser.Event.END_ARRAY; next = parser.next()) {
                items.add(valueAt(next, parser, depth + 1, lastWins));
            }
            return items.build();
        }
        JsonObjectBuilder members = JSON.createObjectBuilder();
        List<String> names = new ArrayList<>();
        while (parser.next() == JsonParser.Event.KEY_NAME) {
            String name = parser.getString();
            names.add(name);
            members.add(name, valueAt(parser.next(), parser, depth + 1, lastWins));
        }
        JsonObject object = members.build();
        if (!lastWins && object.size() < names.size()) {
            Set<String> seen = new HashSet<>();
            names.removeIf(seen::add);
            throw new Misfit(PropertyPath.ROOT, "An object has the member " + LogText.quote(names.get(0)) + " twice");
        }
        return object;
    }
}
