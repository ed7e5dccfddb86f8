package io.outboxee.internal.payload;

import jakarta.json.JsonArray;
import jakarta.json.JsonObject;
import jakarta.json.JsonStructure;
import jakarta.json.JsonValue;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Walks a fired object and its JSON side by side, to find the fields that hold something and were not written. It does
 * not ask whether the JSON can be read back, and leaves alone what the application's own adapter or serializer writes.
 */
final class WrittenFields {

    private final PayloadCodec codec;

    private final Map<PropertyPath, Finding> findings = new LinkedHashMap<>();

    private WrittenFields(PayloadCodec codec) {
        this.codec = codec;
    }

    static List<Finding> missing(Object payload, String json, PayloadCodec codec) {
        WrittenFields walk = new WrittenFields(codec);
        walk.visit(PropertyPath.ROOT, payload, ParsedPayload.parse(json));
        return walk.findings.values().stream().limit(Finding.MOST).toList();
    }

    private void visit(PropertyPath path, @Nullable Object value, @Nullable JsonValue json) {
        if (value == null
                || value instanceof JsonValue
                || !(json instanceof JsonStructure)
                || codec.mappings().of(value.getClass()).isWrittenByApplication()) {
            return;
        }
        if (value instanceof Optional<?> optional) {
            visit(path, optional.orElse(null), json);
        } else if (value instanceof Map<?, ?> map) {
            visitEntries(path.element(), map, json);
        } else if (value instanceof Collection<?> items && json instanceof JsonArray array) {
            visitItems(items, array, (item, written) -> visit(path.element(), item, written));
        } else if (value instanceof Object[] items) {
            visit(path, Arrays.asList(items), json);
        } else if (json instanceof JsonObject object && Kind.of(value.getClass()) == Kind.BEAN) {
            visitFields(path, value, object);
        }
        if (Comparison.isContainerWithFields(value)
                && Property.stateOf(value.getClass()).stream()
                        .anyMatch(state -> holdsSomething(state.valueIn(value)))) {
            findings.putIfAbsent(path, Comparison.ofContainerFields(path, value));
        }
    }

    private void visitEntries(PropertyPath path, Map<?, ?> map, JsonValue json) {
        if (json instanceof JsonObject object) {
            map.forEach((key, value) ->
                    visit(path, value, object.get(key instanceof Enum<?> named ? named.name() : String.valueOf(key))));
            return;
        }
        // JSON-B writes a list of entries if the keys are not scalars.
        visitItems(map.entrySet(), json.asJsonArray(), (entry, written) -> {
            visit(path, entry.getKey(), written.asJsonObject().get("key"));
            visit(path, entry.getValue(), written.asJsonObject().get("value"));
        });
    }

    private static <T> void visitItems(Collection<T> items, JsonArray array, BiConsumer<T, JsonValue> visit) {
        if (items.size() == array.size()) {
            Iterator<JsonValue> written = array.iterator();
            items.forEach(item -> visit.accept(item, written.next()));
        }
    }

    private void visitFields(PropertyPath path, Object owner, JsonObject json) {
        Map<String, JsonValue> unclaimed = new LinkedHashMap<>(json);
        Map<Property, Object> notFoundByName = new LinkedHashMap<>();
        for (Property state : Property.stateOf(owner.getClass())) {
            Object value = state.valueIn(owner);
            JsonValue member = claimByName(state, unclaimed);
            if (value == null || !holdsSomething(value) || Property.isRewrittenBy(state.annotations())) {
                continue;
            }
            if (member == null || member.equals(JsonValue.NULL)) {
                notFoundByName.put(state, value);
            } else {
                visit(path.property(state.name()), value, member);
            }
        }
        // A getter may have another name than its field, as isPaid() has for isPaid. Then the value must be there.
        notFoundByName.forEach((state, value) -> {
            PropertyPath inner = path.property(state.name());
            JsonValue written = unclaimed.isEmpty() ? null : writeAlone(value);
            if (written != null && unclaimed.values().remove(written)) {
                visit(inner, value, written);
            } else {
                String remedy =
                        "give it a public getter, or make the class a record; if it is not meant to be sent, mark it @JsonbTransient";
                findings.putIfAbsent(
                        inner,
                        new Finding(
                                inner,
                                "the field of " + owner.getClass().getName() + " is not written",
                                Finding.remedy(codec.mappings(), remedy)));
            }
        });
    }

    private @Nullable JsonValue claimByName(Property state, Map<String, JsonValue> members) {
        String name = state.explicitName().orElseGet(() -> codec.mappings().translate(state.name()));
        String bare = Mappings.bare(name);
        return members.containsKey(name)
                ? members.remove(name)
                : members.keySet().stream()
                        .filter(member -> Mappings.bare(member).equals(bare))
                        .findFirst()
                        .map(members::remove)
                        .orElse(null);
    }

    private @Nullable JsonValue writeAlone(Object value) {
        try {
            return ParsedPayload.parse(codec.write(List.of(value)))
                    .asJsonArray()
                    .get(0);
        } catch (IllegalArgumentException unwritable) {
            return null;
        }
    }

    // A mapper may leave out an empty Optional or an empty collection, and no data is lost by that.
    private static boolean holdsSomething(@Nullable Object value) {
        return value != null
                && !Comparison.isEmptyOptional(value)
                && !(value instanceof Collection<?> items && items.isEmpty())
                && !(value instanceof Map<?, ?> map && map.isEmpty());
    }
}
