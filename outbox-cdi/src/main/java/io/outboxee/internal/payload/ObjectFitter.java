package io.outboxee.internal.payload;

import static io.outboxee.internal.payload.ParsedPayload.JSON;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.payload.Mappings.Mapping;
import io.outboxee.internal.payload.Members.Slot;
import io.outboxee.internal.row.ErasureMarks;
import io.outboxee.internal.row.EventIds;
import jakarta.json.JsonNumber;
import jakarta.json.JsonObject;
import jakarta.json.JsonObjectBuilder;
import jakarta.json.JsonValue;
import jakarta.json.bind.annotation.JsonbSubtype;
import jakarta.json.bind.annotation.JsonbTypeInfo;
import java.lang.reflect.Modifier;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Matches the members of a JSON object with the fields of a class. JSON-B passes over a member that it does not know,
 * and leaves a field that it does not find at null or zero, so that a listener would get other values than were sent.
 */
final class ObjectFitter {

    private static final String EVENT_ID = "eventId";
    private static final int MOST_NAMES_SHOWN = 10;

    private final JsonFitter values;
    private final @Nullable EventEnvelope event;

    ObjectFitter(JsonFitter values, @Nullable EventEnvelope event) {
        this.values = values;
        this.event = event;
    }

    JsonValue fit(JsonObject sent, Mapping mapping, PropertyPath path) {
        Members members = mapping.members();
        JsonbTypeInfo subtypes = mapping.raw().getAnnotation(JsonbTypeInfo.class);
        JsonObject object = sent;
        if (subtypes != null) {
            object = withExactAlias(sent, mapping, subtypes, path);
            for (JsonbSubtype subtype : subtypes.value()) {
                if (subtype.type() != mapping.raw() && subtype.alias().equals(object.getString(subtypes.key(), null))) {
                    return values.fit(object, subtype.type(), null, path);
                }
            }
        }
        if (values.mode == JsonFitter.Mode.LENIENT) {
            return JsonFitter.fitMembers(
                    object,
                    (name, member) -> members.filledBy(name).stream()
                            .findFirst()
                            .map(field -> values.fitField(member, field, path.property(name)))
                            .orElse(member));
        }
        JsonObject fitted = fitFields(object, mapping, path);
        // Erasing may have changed what a constructor derives such a field from.
        if (!members.unsettable.isEmpty() && event != null && !event.headers().containsKey(ErasureMarks.ERASED)) {
            requireUnsettableToArrive(fitted, mapping, path);
        }
        return fitted;
    }

    /**
     * JSON-B passes over the member for a field that it cannot set. That is harmless only if the field ends up with the sent
     * value anyway, as a constant does or one that the constructor derives.
     */
    private void requireUnsettableToArrive(JsonObject sent, Mapping mapping, PropertyPath path) {
        Map<String, JsonValue> expected = new LinkedHashMap<>();
        sent.forEach((name, value) -> {
            if (!value.equals(JsonValue.NULL)
                    && mapping.members().filledBy(name).isEmpty()) {
                Mappings.onlyMatch(name, mapping.members().unsettable).ifPresent(field -> expected.put(field, value));
            }
        });
        if (expected.isEmpty()) {
            return;
        }
        values.codec
                .readAndWrite(sent, mapping.raw())
                .ifPresent(arrived -> expected.forEach((field, value) -> {
                    if (!isSameValue(value, arrived.get(field))) {
                        PropertyPath at = path.property(field);
                        throw new Misfit(
                                at,
                                "The field at " + at + " would not get the value that was sent; give it a setter or a"
                                        + " @JsonbCreator's parameter, or mark it @JsonbTransient");
                    }
                }));
    }

    private static boolean isSameValue(JsonValue sent, @Nullable JsonValue arrived) {
        return (sent instanceof JsonNumber one && arrived instanceof JsonNumber other)
                ? one.bigDecimalValue().compareTo(other.bigDecimalValue()) == 0
                : sent.equals(arrived);
    }

    private JsonObject withExactAlias(JsonObject object, Mapping mapping, JsonbTypeInfo subtypes, PropertyPath path) {
        Optional<String> key = Mappings.onlyMatch(subtypes.key(), object.keySet());
        if (values.mode == JsonFitter.Mode.LENIENT
                || (key.isEmpty() && !Modifier.isAbstract(mapping.raw().getModifiers()))) {
            return object;
        }
        List<String> aliases =
                Stream.of(subtypes.value()).map(JsonbSubtype::alias).toList();
        String alias = key.map(name -> object.getString(name, null))
                .flatMap(text -> Mappings.onlyMatch(text, aliases))
                .orElseThrow(() -> new Misfit(
                        path,
                        "The object at " + path + " names no subtype of "
                                + mapping.raw().getName() + ": its " + subtypes.key() + " must be one of " + aliases));
        return JSON.createObjectBuilder(object)
                .remove(key.orElseThrow())
                .add(subtypes.key(), alias)
                .build();
    }

    private JsonObject fitFields(JsonObject object, Mapping mapping, PropertyPath path) {
        Members members = mapping.members();
        Map<String, String> sentAs = new HashMap<>();
        List<String> unknown = new ArrayList<>();
        JsonObjectBuilder fitted = JSON.createObjectBuilder();
        List<Slot> adaptedNulls = new ArrayList<>();
        object.forEach((name, member) -> {
            Slot field = match(name, members, sentAs, path);
            JsonValue value = field == null ? member : values.fitField(member, field, path.property(field.name()));
            if (field == null) {
                fitted.add(name, value);
                if (!members.writes(name)) {
                    unknown.add(name);
                }
            } else if (!value.equals(JsonValue.NULL) || !(field.dropsNull() || field.isConverted())) {
                fitted.add(field.readAs(), value);
            } else if (!field.dropsNull()) {
                adaptedNulls.add(field);
            }
        });
        for (Slot field : members.slots) {
            JsonValue standIn = sentAs.containsKey(field.name()) ? null : absent(field, object, unknown, mapping, path);
            if (standIn != null) {
                fitted.add(field.readAs(), standIn);
            }
        }
        return withNeededNulls(fitted.build(), adaptedNulls, mapping);
    }

    /** The field that a member fills, if any. It is noted, so that no second member can fill it. */
    private static @Nullable Slot match(String name, Members members, Map<String, String> sentAs, PropertyPath path) {
        List<Slot> fields = members.filledBy(name);
        if (fields.size() > 1) {
            throw new Misfit(
                    path,
                    "The member " + LogText.quote(name) + " at " + path + " fits each of the fields "
                            + fields.stream().map(Slot::name).toList());
        }
        String other = fields.isEmpty() ? null : sentAs.put(fields.get(0).name(), name);
        if (other != null) {
            PropertyPath at = path.property(fields.get(0).name());
            throw new Misfit(at, "The members " + quoted(List.of(other, name)) + " both fit the field at " + at);
        }
        return fields.isEmpty() ? null : fields.get(0);
    }

    /**
     * An adapter may throw at a null, so it is given one only if its field would otherwise keep an initial value. That can
     * depend on a creator's arguments, and so is tried out.
     */
    private JsonObject withNeededNulls(JsonObject without, List<Slot> nulls, Mapping mapping) {
        if (nulls.isEmpty()) {
            return without;
        }
        JsonObject initial = values.codec.readAndWrite(without, mapping.raw()).orElse(JsonValue.EMPTY_JSON_OBJECT);
        JsonObjectBuilder with = JSON.createObjectBuilder(without);
        nulls.stream()
                .filter(field -> !JsonValue.NULL.equals(initial.get(field.name())))
                .forEach(field -> with.addNull(field.readAs()));
        return with.build();
    }

    /** The value that stands in for a field with no member, if any does. Throws if null could hide what was sent. */
    private @Nullable JsonValue absent(
            Slot field, JsonObject object, List<String> unknown, Mapping owner, PropertyPath path) {
        JsonValue standIn = path.isRoot() ? fromEnvelope(field) : null;
        if (standIn != null || field.mayBeAbsent()) {
            return standIn;
        }
        // Every domain event has these two, so they say nothing of its class, and are no other field's old names.
        List<String> others = unknown.stream()
                .filter(name -> !path.isRoot()
                        || Mappings.onlyMatch(name, List.of(EVENT_ID, EventIds.OCCURRED_AT))
                                .isEmpty())
                .toList();
        if (!others.isEmpty() && unknown.size() == object.size()) {
            throw new Misfit(
                    path,
                    "The members " + quoted(others) + " at " + path + " are not those of "
                            + owner.raw().getName() + ", which has "
                            + owner.members().slots.stream().map(Slot::name).toList());
        }
        PropertyPath at = path.property(field.name());
        if (Types.raw(field.type()).isPrimitive()) {
            throw new Misfit(
                    at,
                    "The " + field.type() + " at " + at + " is missing, which only an Optional or an object may be");
        }
        for (String name : values.mode == JsonFitter.Mode.TRIAL ? List.<String>of() : others) {
            if (!object.isNull(name) && values.couldBeReadAs(Objects.requireNonNull(object.get(name)), field, at)) {
                throw new Misfit(
                        at,
                        "The field at " + at + " is missing, and the unknown member " + LogText.quote(name)
                                + " may be it under another name; if it is not, make the field Optional or @Nullable");
            }
        }
        return null;
    }

    private @Nullable JsonValue fromEnvelope(Slot field) {
        if (event == null || field.isConverted()) {
            return null;
        }
        Class<?> declared = Types.raw(field.type());
        Class<?> type = declared == Optional.class ? Types.raw(Types.content(field.type())) : declared;
        if (field.javaName().equals(EVENT_ID) && (type == String.class || type == UUID.class)) {
            return JSON.createValue(event.eventId());
        }
        return field.javaName().equals(EventIds.OCCURRED_AT)
                ? Dates.text(event.createdAt().atZone(ZoneOffset.UTC), type, field.dateFormat())
                        .map(JSON::createValue)
                        .orElse(null)
                : null;
    }

    private static List<String> quoted(List<String> names) {
        return names.stream().limit(MOST_NAMES_SHOWN).map(LogText::quote).toList();
    }
}
