package io.outboxee.internal.payload;

import io.outboxee.internal.payload.Mappings.Mapping;
import io.outboxee.internal.payload.Members.Slot;
import jakarta.json.JsonArray;
import jakarta.json.JsonObject;
import jakarta.json.JsonValue;
import jakarta.json.bind.JsonbConfig;
import java.lang.reflect.Constructor;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Recognises plain records, and reads them straight from parsed JSON, which is many times cheaper than JSON-B.
 *
 * <p>A plain record holds only {@linkplain Scalars exact scalars}, other plain records, and lists, sets or arrays of
 * either. All its values come back whole if its first ones do, so it needs no check after those. A map does not count,
 * since a null key arrives as "null". Any class but a record has setters, initial values or subclasses that can change what
 * arrives.
 *
 * <p>It reads only the usual case, in which every field has its member and every value is as JSON-B writes it. All else
 * is left to {@link JsonFitter} and JSON-B, so the rules for other spellings, and the failures, exist only there.
 */
final class PlainRecords {

    private static final Set<Class<?>> COLLECTIONS = Set.of(Collection.class, List.class, Set.class);
    private static final Set<String> HARMLESS_ANNOTATIONS =
            Set.of("JsonbProperty", "JsonbPropertyOrder", "JsonbNillable", "JsonbTransient");

    private final Mappings mappings;
    private final boolean isConfiguredPlainly;
    private final Map<Type, Optional<Reader>> readers = new ConcurrentHashMap<>();

    PlainRecords(Mappings mappings) {
        this.mappings = mappings;
        isConfiguredPlainly = mappings.isJsonb()
                && !mappings.sets(
                        JsonbConfig.DATE_FORMAT,
                        JsonbConfig.STRICT_IJSON,
                        JsonbConfig.PROPERTY_VISIBILITY_STRATEGY,
                        "jsonb.fail-on-unknown-properties");
    }

    boolean isPlain(Type type) {
        return readerOf(type).isPresent();
    }

    /** A new object each time. Null if the type is not plain, or the JSON is not the usual case. */
    @Nullable
    Object read(JsonValue json, Type type) {
        Reader reader = readerOf(type).orElse(null);
        try {
            return reader == null ? null : reader.read(json);
        } catch (ReflectiveOperationException | RuntimeException unusual) {
            return null;
        }
    }

    private Optional<Reader> readerOf(Type type) {
        return readers.computeIfAbsent(type, unused -> make(type, Set.of()));
    }

    /** A record that contains itself does not count as plain. */
    private Optional<Reader> make(Type type, Set<Class<?>> enclosing) {
        Mapping mapping = mappings.of(type);
        Class<?> raw = mapping.raw();
        if (!isConfiguredPlainly
                || mapping.isWrittenByApplication()
                || mapping.convertedFrom().isPresent()) {
            return Optional.empty();
        }
        if (raw.isArray() || COLLECTIONS.contains(raw)) {
            Type content = Types.content(type);
            return make(content, enclosing)
                    .map(items -> raw.isArray() ? json -> null : ofCollection(raw, items, content));
        }
        if (!raw.isRecord()
                || enclosing.contains(raw)
                || raw.getDeclaredConstructors().length > 1
                || !hasOnlyHarmlessAnnotations(raw)) {
            return Scalars.isExact(raw) ? Optional.of(Scalars.reader(raw)::apply) : Optional.empty();
        }
        Set<Class<?>> around = new HashSet<>(enclosing);
        around.add(raw);
        List<Reader> fields = new ArrayList<>();
        mapping.members().slots.stream()
                .filter(slot -> !slot.isConverted() && !slot.formatted())
                .forEach(slot -> make(slot.type(), around).ifPresent(fields::add));
        return fields.size() == mapping.members().slots.size()
                        && mapping.members().creator instanceof Constructor<?> constructor
                ? Optional.of(ofRecord(constructor, mapping.members(), fields))
                : Optional.empty();
    }

    private static Reader ofCollection(Class<?> type, Reader items, Type content) {
        return json -> {
            if (!(json instanceof JsonArray array)) {
                return null;
            }
            Collection<@Nullable Object> all = type == Set.class ? new HashSet<>() : new ArrayList<>(array.size());
            for (JsonValue item : array) {
                Object value = items.read(item);
                if (value == null && !standsForNull(item, content)) {
                    return null;
                }
                all.add(value);
            }
            return all;
        };
    }

    private static Reader ofRecord(Constructor<?> constructor, Members members, List<Reader> fields) {
        return json -> {
            if (!(json instanceof JsonObject object) || fields.size() != constructor.getParameterCount()) {
                return null;
            }
            @Nullable Object[] values = new Object[fields.size()];
            for (int i = 0; i < values.length; i++) {
                Slot slot = members.slots.get(i);
                JsonValue member = object.get(slot.name());
                values[i] = member == null ? null : fields.get(i).read(member);
                if (values[i] == null && !standsForNull(member, slot.type())) {
                    return null;
                }
            }
            // A further member may be a second spelling of a field.
            boolean isAmbiguous = object.size() > values.length
                    && object.keySet().stream()
                                    .filter(name -> !members.filledBy(name).isEmpty())
                                    .count()
                            > values.length;
            return isAmbiguous ? null : constructor.newInstance(values);
        };
    }

    private static boolean standsForNull(@Nullable JsonValue json, Type type) {
        return JsonValue.NULL.equals(json) && !Types.raw(type).isPrimitive() && !Kind.isOptional(Types.raw(type));
    }

    private static boolean hasOnlyHarmlessAnnotations(Class<?> type) {
        return Stream.concat(
                        Property.stateOf(type).stream().flatMap(each -> each.annotations().stream()),
                        Mappings.annotationsAround(type))
                .map(Property::nameOf)
                .allMatch(name -> !name.startsWith("Jsonb") || HARMLESS_ANNOTATIONS.contains(name));
    }

    /** Gives null, or throws, for a null and for JSON that is not the usual case. */
    private interface Reader {
        @Nullable
        Object read(JsonValue json) throws ReflectiveOperationException;
    }
}
