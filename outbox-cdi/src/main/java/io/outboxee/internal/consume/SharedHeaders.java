package io.outboxee.internal.consume;

import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.row.RowJson;
import io.outboxee.internal.row.StoredRow;
import jakarta.json.JsonException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The headers that a listener's events must have in common to be handled together, so that tenants do not mix. */
final class SharedHeaders {

    private static final Set<String> OF_ONE_EVENT = Set.of(
            "traceparent",
            "tracestate",
            NewRow.CORRELATION_HEADER,
            NewRow.CAUSATION_HEADER,
            NewRow.KEY_HEADER,
            NewRow.DUE_HEADER,
            "ce_time");

    private SharedHeaders() {}

    static Map<String, String> of(StoredRow row) {
        try {
            Map<String, String> headers = new HashMap<>(RowJson.scalars(row.headers()));
            headers.keySet().removeIf(name -> OF_ONE_EVENT.contains(name.toLowerCase(Locale.ROOT)));
            return headers;
        } catch (JsonException undecodable) {
            // A batch is cut off before an undecodable row, which then fails alone.
            return Map.of();
        }
    }
}
