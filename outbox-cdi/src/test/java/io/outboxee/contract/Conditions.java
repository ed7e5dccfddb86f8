package io.outboxee.contract;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.consume.Subscriber;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;

/**
 * How often each kind of trouble comes in one history. Each seed leaves some kinds out, as a history with all of them
 * seldom gets far with any. Chances are in thousandths.
 */
final class Conditions {
    final Random random;
    final boolean blockOnFailure;
    final boolean batches;
    final int keys;
    final int suspensions;
    final int storeFailures;
    final int listenerFailures;
    final int crashes;
    final int freezes;
    final int deployments;
    final int operators;
    /** Once it is set, there is no more trouble. */
    boolean calm;

    private final String slowListener;
    private boolean brokerDown;
    private String keyWithoutLeader;

    Conditions(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
        blockOnFailure = seed % 3 != 2;
        batches = random.nextInt(3) == 0;
        keys = oneOf(1, 2, 5);
        suspensions = oneOf(10, 40, 120);
        storeFailures = oneOf(0, 0, 5);
        listenerFailures = oneOf(0, 50, 250);
        crashes = oneOf(0, 5, 10);
        freezes = oneOf(0, 0, 10);
        deployments = oneOf(0, 30, 30, 80);
        operators = oneOf(0, 30, 60);
        slowListener = List.of("nobody", "first", "second", Subscriber.RELAY_ID).get(random.nextInt(4));
    }

    private int oneOf(int... choices) {
        return choices[random.nextInt(choices.length)];
    }

    boolean happens(int chance) {
        return !calm && random.nextInt(1000) < chance;
    }

    String anyKey() {
        return "k" + random.nextInt(keys);
    }

    void changeBroker() {
        brokerDown = random.nextInt(4) == 0;
        keyWithoutLeader = random.nextInt(4) == 0 ? anyKey() : null;
    }

    boolean isBrokerDown() {
        return brokerDown && !calm;
    }

    boolean hasNoLeader(EventEnvelope event) {
        return !calm
                && event.partitionKey()
                        .filter(key -> key.equals(keyWithoutLeader))
                        .isPresent();
    }

    Duration lengthOfSuspension() {
        return happens(3 * freezes)
                ? SimulatedNode.LEASE.plusSeconds(1)
                : Duration.ofMillis(happens(200) ? random.nextInt(1000) : 0);
    }

    /** Empty for a call during which nothing else happens. Most of the others outlast a shared row's time. */
    Optional<Duration> lengthOfCall(String listener) {
        if (!happens(listener.equals(slowListener) ? 600 : 150)) {
            return Optional.empty();
        }
        return Optional.of(
                happens(3 * freezes)
                        ? SimulatedNode.LEASE.multipliedBy(2)
                        : Duration.ofMillis(oneOf(0, 50, 300, 300, 3000)));
    }
}
