package io.outboxee.internal.write;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where an event stands among those of its transaction.
 *
 * @param context the headers as they were when it was recorded, or null for those of the firing thread
 */
record Origin(long position, @Nullable Map<String, String> context) {

    static Origin now() {
        return new Origin(RecordedEvent.nextPosition(), null);
    }
}
