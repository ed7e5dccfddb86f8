package io.outboxee.internal.payload;

import io.outboxee.EventType;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Finds a fired class whose type name would take it to the wrong listener, or past the one that was meant to hear it. */
final class NameCheck {

    private final List<Listening> byName;
    private final Predicate<String> subscribed;
    private final Map<Class<?>, List<Finding>> known = new ConcurrentHashMap<>();

    NameCheck(List<Listening> listeners, Predicate<String> subscribed) {
        byName = listeners.stream().filter(Listening::byName).toList();
        this.subscribed = subscribed;
    }

    List<Finding> of(Class<?> fired) {
        return known.computeIfAbsent(fired, this::find);
    }

    private List<Finding> find(Class<?> fired) {
        String name = EventClass.of(fired).name();
        for (Listening listener : byName) {
            Class<?> read = listener.payload().classes().get(name);
            Class<?> parameter = listener.payload().raw();
            if (read != null && !read.isAssignableFrom(fired) && !isSharedOnPurpose(name, fired, read)) {
                return List.of(Losses.ofSharedName(listener, fired, read));
            }
            if (parameter.isAssignableFrom(fired) && !subscribed.test(name)) {
                return List.of(Losses.ofUnheardSubclass(listener, fired));
            }
        }
        return List.of();
    }

    private static boolean isSharedOnPurpose(String name, Class<?> fired, Class<?> read) {
        EventClass listened = EventClass.of(read);
        boolean isAlias = listened.aliases().contains(name);
        return isAlias || (statesItsType(fired) && statesItsType(read));
    }

    private static boolean statesItsType(Class<?> type) {
        EventType annotation = type.getAnnotation(EventType.class);
        return annotation != null && !annotation.value().isBlank();
    }
}
