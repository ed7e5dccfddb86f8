package io.outboxee.benchmark.app;

import io.outboxee.benchmark.app.Messages.Expectation;
import io.outboxee.benchmark.app.Messages.Heard;
import io.outboxee.internal.config.SubscriptionName;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Which events a contender has delivered, and when. The clock is the wall's, which all nodes of one machine share. */
public final class Tally {
    private static final long PARTNER_NANOS = 5_000_000;

    private static volatile Tally current = new Tally(Expectation.UNORDERED);

    private final Expectation expectation;
    private final BitSet numbers = new BitSet();
    private final BitSet refused = new BitSet();
    private final int[] latestOfKey;
    private final List<Double> delays = new ArrayList<>();
    private final Map<String, Tally> others = new ConcurrentHashMap<>();
    private volatile long started;
    private long first;
    private long last;
    private int calls;
    private int outOfOrder;
    private volatile String failure = "";

    private Tally(Expectation expectation) {
        this.expectation = expectation;
        latestOfKey = new int[expectation.keys()];
    }

    static void expect(Expectation expectation) {
        current = new Tally(expectation);
    }

    public static Tally current() {
        return current;
    }

    /** The tally of a subscription. This one is that of {@code default}. */
    public Tally in(String subscription) {
        return subscription.equals(SubscriptionName.DEFAULT)
                ? this
                : others.computeIfAbsent(subscription, unused -> {
                    Tally other = new Tally(expectation);
                    other.started = started;
                    return other;
                });
    }

    void start() {
        started = micros(Instant.now());
        others.values().forEach(other -> other.started = started);
    }

    /** Waits, and throws at the first call for one event in a hundred. */
    public void callPartner(OrderPlaced event) {
        pauseUntil(System.nanoTime() + PARTNER_NANOS);
        synchronized (this) {
            if (event.number() % 100 == 50 && !refused.get(event.number())) {
                refused.set(event.number());
                throw new IllegalStateException("The partner did not answer");
            }
        }
    }

    public void listen(OrderPlaced event) {
        if (expectation.timed()) {
            noteDelay(micros(Instant.now()) - micros(event.occurredAt()));
        }
        count(event.number());
    }

    public synchronized void count(int number) {
        last = micros(Instant.now());
        if (calls++ == 0) {
            first = last;
        }
        numbers.set(number);
        notifyAll();
        if (latestOfKey.length > 0) {
            int key = number % latestOfKey.length;
            outOfOrder += number < latestOfKey[key] ? 1 : 0;
            latestOfKey[key] = number;
        }
    }

    /** Waits until this event has been counted. False at the time-out. */
    public synchronized boolean await(int number, Duration timeout) throws InterruptedException {
        long end = System.nanoTime() + timeout.toNanos();
        while (!numbers.get(number) && end - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
        }
        return numbers.get(number);
    }

    void fail(Throwable cause) {
        failure = cause.toString();
    }

    String failure() {
        return failure;
    }

    /** In all subscriptions. */
    synchronized int calls() {
        return calls + others.values().stream().mapToInt(Tally::calls).sum();
    }

    synchronized Heard heard() {
        String bits = Base64.getEncoder().encodeToString(numbers.toByteArray());
        return new Heard(started, first, last, calls, outOfOrder, bits, List.copyOf(delays));
    }

    static void pauseUntil(long nanoTime) {
        for (long left = nanoTime - System.nanoTime(); left > 0; left = nanoTime - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }

    private synchronized void noteDelay(long micros) {
        delays.add(micros / 1000.0);
    }

    private static long micros(Instant instant) {
        return instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1000;
    }
}
