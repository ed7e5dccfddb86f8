package io.outboxee.internal.console.statistics;

import io.outboxee.internal.row.NodeName;
import java.util.List;
import java.util.Map;

/**
 * What one node has done with one outbox. Nodes pass it to each other as JSON. Times are milliseconds since 1970.
 *
 * @param name as {@link NodeName} has it
 * @param consumes the subscriptions that it has subscribers in, and has not been told to leave to others
 * @param stalls by subscription
 * @param calls the oldest first
 * @param fired by type, the events that it has stored outside any listener
 */
public record NodeReport(
        String name,
        long startedAt,
        long at,
        List<String> consumes,
        Map<String, String> stalls,
        List<SubscriberReport> subscribers,
        List<RunningCall> calls,
        Map<String, Long> fired,
        List<Sample> history) {}
