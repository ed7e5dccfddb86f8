package io.outboxee.internal.payload;

import io.outboxee.internal.config.Key;
import io.outboxee.internal.config.PayloadCheckMode;
import io.outboxee.internal.log.LogText;
import java.lang.System.Logger.Level;
import java.lang.reflect.Type;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Keeps an event from arriving changed, or from being passed over by the listener that was meant to hear it. {@link
 * TypeCheck} looks at the listeners' classes at deployment. Each event is checked where it is fired, and what is found then
 * is refused or logged once, as {@code payload-check} says.
 *
 * <p>If a listener takes the event's class, the JSON is read back as that listener will read it, and compared. If none
 * does, nobody knows how it will be read, so it only has to be written whole.
 */
public final class PayloadCheck {

    /** How many values of a plain record are checked. No type shows what a constructor or an accessor does. */
    static final int FIRST_VALUES = 20;

    private static final System.Logger LOG = System.getLogger(PayloadCheck.class.getName());

    // Both sets need a limit: event types can be made up at run time, and a recursive class has paths without end.
    private static final int MAX_LOSSY_TYPES = 100;
    private static final int MAX_LOGGED = 1000;

    private final PayloadCheckMode mode;
    private final PayloadCodec codec;
    private final List<Listening> listeners;
    private final Predicate<String> subscribed;
    private final Map<Class<?>, List<Finding>> nameFindings = new ConcurrentHashMap<>();

    /** For each fired class, how many more of its values must be checked. */
    private final Map<Class<?>, AtomicLong> checksLeft = new ConcurrentHashMap<>();

    private final Set<List<Object>> logged = ConcurrentHashMap.newKeySet();
    private final Set<String> lossyTypes = new ConcurrentSkipListSet<>();

    /** The predicate tells whether any listener, with or without a payload parameter, or the relay takes an event type. */
    public PayloadCheck(
            PayloadCheckMode mode, PayloadCodec codec, List<Listening> listeners, Predicate<String> subscribed) {
        this.mode = mode;
        this.codec = codec;
        this.listeners = List.copyOf(listeners);
        this.subscribed = subscribed;
    }

    /** At deployment. Throws {@link IllegalArgumentException}, with a line for each class that can never be read. */
    public void checkTypes() {
        // Another mapper has rules of its own, so nothing is known of it before a value has been read back.
        if (mode == PayloadCheckMode.OFF || !codec.mappings().isJsonb()) {
            return;
        }
        Set<String> problems = new LinkedHashSet<>();
        for (Listening listener : listeners) {
            for (Type target : listener.payload().targets()) {
                TypeCheck.of(target, codec.mappings())
                        .forEach(finding -> problems.add(listener.listener() + " cannot work: " + finding));
            }
        }
        if (!problems.isEmpty()) {
            throw new IllegalArgumentException(String.join("\n", problems));
        }
    }

    /** For an event that takes its type from its class. A refusal is an {@link IllegalArgumentException}. */
    public void checkName(String eventType, Class<?> fired) {
        if (mode != PayloadCheckMode.OFF) {
            report(eventType, fired, nameFindings.computeIfAbsent(fired, this::misleadingName));
        }
    }

    /** For every event. A refusal is an {@link IllegalArgumentException}. */
    public void checkValue(String eventType, Object payload, String json) {
        if (mode == PayloadCheckMode.OFF) {
            return;
        }
        AtomicLong left = checksLeft.computeIfAbsent(
                payload.getClass(), type -> new AtomicLong(codec.isPlain(type) ? FIRST_VALUES : Long.MAX_VALUE));
        if (left.get() <= 0) {
            return;
        }
        List<Finding> findings;
        try {
            findings = losses(eventType, payload, json);
        } catch (RuntimeException | AssertionError | LinkageError | StackOverflowError failure) {
            // Comparing runs the application's code, whose failure must not cost it a transaction.
            LOG.log(
                    Level.DEBUG,
                    "A " + payload.getClass().getName() + " could not be compared: "
                            + failure.getClass().getName());
            return;
        }
        left.updateAndGet(count -> findings.isEmpty() ? count - 1 : Long.MAX_VALUE);
        report(eventType, payload.getClass(), findings);
    }

    /** The event types that have drawn a warning, sorted. */
    public List<String> lossyTypes() {
        return List.copyOf(lossyTypes);
    }

    /** Finds that a class's type name would take it to the wrong listener, or past the one that was meant to hear it. */
    private List<Finding> misleadingName(Class<?> fired) {
        String name = EventClass.of(fired).name();
        for (Listening listener : listeners.stream().filter(Listening::byName).toList()) {
            Class<?> read = listener.payload().classes().get(name);
            Class<?> parent = listener.payload().raw();
            if (read != null
                    && !read.isAssignableFrom(fired)
                    && !EventClass.of(read).aliases().contains(name)
                    && !(EventClass.statesItsName(fired) && EventClass.statesItsName(read))) {
                return List.of(
                        new Finding(
                                PropertyPath.ROOT,
                                listener.listener() + " would read this " + fired.getName() + " as the unrelated "
                                        + read.getName() + ", which has the same type name",
                                "give one of them another name with @EventType, or state the name on both if they are one event"));
            }
            if (parent.isAssignableFrom(fired) && !subscribed.test(name)) {
                return List.of(new Finding(
                        PropertyPath.ROOT,
                        listener.listener() + " is not called, since it listens for " + parent.getName() + ", and "
                                + fired.getName() + " is stored under its own name",
                        "seal " + parent.getName()
                                + " or list the subtype in its @JsonbTypeInfo, or add a listener for the subtype"));
            }
        }
        return List.of();
    }

    private List<Finding> losses(String eventType, Object payload, String json) {
        List<Type> targets = listeners.stream()
                .flatMap(listener -> listener.readsWhole(payload.getClass(), eventType).stream())
                .distinct()
                .toList();
        return targets.isEmpty()
                ? WrittenFields.missing(payload, json, codec)
                : targets.stream()
                        .flatMap(target -> readBack(payload, json, target).stream())
                        .toList();
    }

    private List<Finding> readBack(Object payload, String json, Type target) {
        Object arrived;
        try {
            arrived = codec.read(json, target);
        } catch (RuntimeException | AssertionError | LinkageError failure) {
            return List.of(new Finding(
                    failure instanceof Misfit misfit ? misfit.path : PropertyPath.ROOT,
                    "what was written cannot be read back as " + target.getTypeName() + ", so the listener would fail",
                    "see that a subtype is listed in @JsonbTypeInfo, that a type argument is the fired one, and that the"
                            + " constructor accepts what the getters return; or register an adapter"));
        }
        return Comparison.of(payload, arrived, target, codec.mappings());
    }

    private void report(String eventType, Class<?> fired, List<Finding> findings) {
        if (mode == PayloadCheckMode.REFUSE && !findings.isEmpty()) {
            throw new IllegalArgumentException("it would not arrive whole: "
                    + findings.stream().map(Finding::toString).collect(Collectors.joining("; and "))
                    + " (" + Key.PAYLOAD_CHECK + " is refuse)");
        }
        for (Finding finding : findings) {
            if (lossyTypes.size() < MAX_LOSSY_TYPES) {
                lossyTypes.add(eventType);
            }
            if (logged.size() < MAX_LOGGED && logged.add(List.of(fired, finding))) {
                LOG.log(Level.WARNING, "Event " + LogText.quote(eventType) + " does not arrive whole: " + finding);
            }
        }
    }
}
