package io.outboxee.internal.console.statistics;

import java.util.List;

/**
 * A call that had not returned when its node looked.
 *
 * @param millis how long it had run by then
 * @param eventType of its first event
 * @param eventIds of all its events or, from another node, of the first few
 */
public record RunningCall(
        String subscriber,
        String subscription,
        long millis,
        String thread,
        String eventType,
        int events,
        List<String> eventIds) {}
