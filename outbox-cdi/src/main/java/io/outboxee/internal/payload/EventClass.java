package io.outboxee.internal.payload;

import io.outboxee.DomainEvent;
import io.outboxee.EventType;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What {@link EventType} says of a class. The destination and the connection may come from a supertype; the names never
 * do, as they tell the subtypes apart.
 *
 * @param stored whether firing an instance stores it
 * @param connection blank for the main one
 */
public record EventClass(boolean stored, String name, List<String> aliases, String destination, String connection) {

    private static final String DEFAULT_DESTINATION = "cqrs.events";

    public static EventClass of(Class<?> type) {
        EventType own = type.getAnnotation(EventType.class);
        List<EventType> nearestFirst = Types.withSupertypes(type)
                .map(each -> each.getAnnotation(EventType.class))
                .filter(Objects::nonNull)
                .toList();
        return new EventClass(
                DomainEvent.class.isAssignableFrom(type) || !nearestFirst.isEmpty(),
                own != null && statesItsName(type) ? own.value().strip() : type.getSimpleName(),
                own == null
                        ? List.of()
                        : Arrays.stream(own.aliases()).map(String::strip).toList(),
                firstSet(nearestFirst, EventType::destination, DEFAULT_DESTINATION),
                firstSet(nearestFirst, EventType::connection, ""));
    }

    static boolean statesItsName(Class<?> type) {
        EventType own = type.getAnnotation(EventType.class);
        return own != null && !own.value().isBlank();
    }

    /** The name, then the former ones. */
    public List<String> names() {
        return Stream.concat(Stream.of(name), aliases.stream()).distinct().toList();
    }

    private static String firstSet(List<EventType> annotations, Function<EventType, String> member, String unset) {
        return annotations.stream()
                .map(member)
                .map(String::strip)
                .filter(value -> !value.equals(unset))
                .findFirst()
                .orElse(unset);
    }
}
