package io.outboxee.internal.payload;

import java.lang.System.Logger.Level;
import java.lang.reflect.Type;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Checks the fired values of one class. If a listener takes the class, the JSON is read back as that listener will read
 * it, and compared. If none does, nobody knows how it will be read, so it only has to be written whole.
 */
final class ValueCheck {

    /** How many values of a plain record are checked. No type shows what a constructor or an accessor does. */
    static final int FIRST_VALUES = 20;

    private static final System.Logger LOG = System.getLogger(PayloadCheck.class.getName());

    private final Class<?> fired;
    private final List<Listening> listeners;
    private final PayloadCodec codec;
    private final StateFields fields;
    private final AtomicLong wholeValues = new AtomicLong();
    private volatile boolean checksEveryValue;

    ValueCheck(Class<?> fired, List<Listening> listeners, PayloadCodec codec, StateFields fields) {
        this.fired = fired;
        this.listeners = listeners;
        this.codec = codec;
        this.fields = fields;
        checksEveryValue = !PlainRecords.isPlain(fired, codec.mappings());
    }

    /** Never throws: comparing runs the application's code, whose failure must not cost it a transaction. */
    List<Finding> of(String eventType, Object payload, String json) {
        if (!checksEveryValue && wholeValues.get() >= FIRST_VALUES) {
            return List.of();
        }
        try {
            List<Finding> findings = find(eventType, payload, json);
            if (findings.isEmpty()) {
                wholeValues.incrementAndGet();
            } else {
                checksEveryValue = true;
            }
            return findings;
        } catch (RuntimeException | AssertionError | LinkageError | StackOverflowError failure) {
            LOG.log(
                    Level.DEBUG,
                    () -> "A " + fired.getName() + " could not be compared: "
                            + failure.getClass().getName());
            return List.of();
        }
    }

    private List<Finding> find(String eventType, Object payload, String json) {
        List<Type> targets = listeners.stream()
                .flatMap(listener -> listener.readsWhole(fired, eventType).stream())
                .distinct()
                .toList();
        return targets.isEmpty()
                ? WrittenFields.missing(payload, json, codec, fields)
                : targets.stream()
                        .flatMap(target -> readBack(payload, json, target).stream())
                        .toList();
    }

    private List<Finding> readBack(Object payload, String json, Type target) {
        Object arrived;
        try {
            arrived = codec.read(json, target);
        } catch (RuntimeException | AssertionError | LinkageError failure) {
            return List.of(Losses.unreadable(target, failure));
        }
        return Comparison.of(payload, arrived, target, codec.mappings(), fields);
    }
}
