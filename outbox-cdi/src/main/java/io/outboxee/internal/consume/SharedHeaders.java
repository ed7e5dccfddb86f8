package io.outboxee.internal.consume;

import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.row.RowJson;
import io.outboxee.internal.row.StoredRow;
import jakarta.json.JsonException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Tells which headers may keep events out of one batch, so that tenants do not mix. */
public final class SharedHeaders {

    private static final Set<String> OF_ONE_EVENT = Set.of(
            "traceparent",
            "tracestate",
            NewRow.CORRELATION_HEADER,
            NewRow.CAUSATION_HEADER,
            NewRow.KEY_HEADER,
            NewRow.DUE_HEADER,
            "ce_time");

    private SharedHeaders() {}

    /** A row's headers, without those that differ between any two events. */
    static Map<String, String> of(StoredRow row) {
        try {
            Map<String, String> shared = new HashMap<>(RowJson.scalars(row.headers()));
            shared.keySet().removeIf(SharedHeaders::isOfOneEvent);
            return shared;
        } catch (JsonException undecodable) {
            // A batch is cut off before an undecodable row, which then fails alone.
            return Map.of();
        }
    }

    private static boolean isOfOneEvent(String name) {
        return OF_ONE_EVENT.contains(name.toLowerCase(Locale.ROOT));
    }

    /** The names of the headers in which two events differ, but for those that differ between any two. */
    public static Stream<String> differing(Map<String, String> one, Map<String, String> other) {
        return Stream.concat(one.keySet().stream(), other.keySet().stream())
                .filter(name -> !Objects.equals(one.get(name), other.get(name)) && !isOfOneEvent(name));
    }
}
