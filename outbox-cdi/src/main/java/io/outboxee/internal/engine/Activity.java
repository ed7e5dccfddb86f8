package io.outboxee.internal.engine;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.model.NewRow;
import io.outboxee.internal.model.RunningCall;
import io.outboxee.internal.model.Sample;
import io.outboxee.internal.model.SubscriberReport;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** What an engine has done and is doing, for operators. Nothing is decided by it. */
public final class Activity {

    // Static, as a listener may fire an event on another connection than the one that it hears.
    private static final ThreadLocal<CallMeter> CALLING = new ThreadLocal<>();

    private final Clock clock;
    private final LongAdder publishedWithCopies = new LongAdder();
    private final LongAdder publishedWithoutCopies = new LongAdder();
    private final Map<String, CallMeter> meters = new LinkedHashMap<>();
    private final Map<Thread, Running> running = new ConcurrentHashMap<>();
    private final TypeCounts firedOutside = new TypeCounts();
    private final NavigableMap<Long, Map<String, Long>> finished = new TreeMap<>();

    Activity(List<Subscriber> subscribers, Clock clock) {
        this.clock = clock;
        subscribers.forEach(each -> meters.put(each.id(), new CallMeter(each)));
    }

    /** Makes the call, and takes note of it. */
    List<CallResult> call(Subscriber subscriber, Invocation call) {
        List<EventEnvelope> events = call.events();
        CallMeter meter = meters.get(subscriber.id());
        if (meter == null) {
            return subscriber.deliver(call);
        }
        Instant started = clock.instant();
        running.put(Thread.currentThread(), new Running(subscriber.id(), started, events));
        CALLING.set(meter);
        boolean failed = true;
        try {
            List<CallResult> results = subscriber.deliver(call);
            failed = hasFailure(results);
            return results;
        } finally {
            CALLING.remove();
            running.remove(Thread.currentThread());
            Instant now = clock.instant();
            meter.record(events, failed, ChronoUnit.MICROS.between(started, now), now.toEpochMilli());
        }
    }

    // Asking for an event again later is no failure. A batch that must be split is one.
    private static boolean hasFailure(List<CallResult> results) {
        for (CallResult result : results) {
            if (!(result instanceof CallResult.Delivered
                    || result instanceof CallResult.Later
                    || result.equals(CallResult.NOT_TRIED))) {
                return true;
            }
        }
        return false;
    }

    /** An outbox row has been published, with or without a copy. */
    void published(boolean copied) {
        (copied ? publishedWithCopies : publishedWithoutCopies).increment();
    }

    /** Of the outbox rows that this node has published, the share that needed a copy for some listener. */
    public double copiedShare() {
        long copied = publishedWithCopies.sum();
        return copied == 0 ? 0 : (double) copied / (double) (copied + publishedWithoutCopies.sum());
    }

    /** So many events have been written as delivered, by subscription. */
    void delivered(Map<String, Long> counts) {
        long period = Sample.start(clock.millis(), Sample.SHORT);
        synchronized (finished) {
            counts.forEach((subscription, count) ->
                    finished.computeIfAbsent(period, unused -> new HashMap<>()).merge(subscription, count, Long::sum));
            finished.headMap(period - Sample.KEPT).clear();
        }
    }

    /** These events have been committed, on the thread that fired them. */
    public void committed(List<NewRow> rows) {
        CallMeter caller = CALLING.get();
        TypeCounts fired = caller == null ? firedOutside : caller.fired;
        rows.forEach(row -> fired.add(row.eventType()));
    }

    /** In calling order. */
    public List<SubscriberReport> subscribers() {
        return meters.values().stream()
                .map(meter -> meter.report(clock.millis()))
                .toList();
    }

    /** The oldest first. */
    public List<RunningCall> calls() {
        Instant now = clock.instant();
        return running.entrySet().stream()
                .map(each -> each.getValue().on(each.getKey(), now))
                .sorted(Comparator.comparingLong(RunningCall::millis).reversed())
                .toList();
    }

    /** By type, the events stored outside any listener. */
    public Map<String, Long> firedOutside() {
        return firedOutside.counts();
    }

    /** The short periods in which anything was settled, up to an hour back. They tell only what was finished. */
    public List<Sample> finished() {
        synchronized (finished) {
            return finished.entrySet().stream()
                    .map(each -> new Sample(
                            each.getKey(),
                            Sample.SHORT,
                            Map.copyOf(each.getValue()),
                            Sample.UNKNOWN,
                            Sample.UNKNOWN,
                            Sample.UNKNOWN))
                    .toList();
        }
    }

    private record Running(String subscriber, Instant started, List<EventEnvelope> events) {

        RunningCall on(Thread thread, Instant now) {
            return new RunningCall(
                    subscriber,
                    events.get(0).subscription(),
                    Math.max(0, Duration.between(started, now).toMillis()),
                    thread.getName(),
                    events.get(0).eventType(),
                    events.size(),
                    events.stream().map(EventEnvelope::eventId).toList());
        }
    }
}
