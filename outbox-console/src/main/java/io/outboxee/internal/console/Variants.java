package io.outboxee.internal.console;

import io.outboxee.internal.admin.ErrorCause;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Sorts the messages of one group of errors into variants, place by place. A place that takes few values, such as a
 * status code, splits them. One that takes many, such as a name, is masked, but for values that are common in it.
 */
final class Variants {
    private static final int FEW_VALUES = 5;
    private static final int COMMON_IS_ONE_IN = 10;

    private final List<Variant> found = new ArrayList<>();

    private Variants() {}

    /** The most common first. Each message is in exactly one. */
    static List<Variant> of(Map<ErrorCause, Long> counts) {
        Variants variants = new Variants();
        counts.entrySet().stream()
                .map(each -> new Message(each.getKey(), each.getKey().words(), each.getValue()))
                .collect(Collectors.groupingBy(message -> message.words().size()))
                .values()
                .forEach(ofOneLength -> variants.split(ofOneLength, 0, new TreeMap<>()));
        return variants.found.stream()
                .sorted(Comparator.comparingLong(Variant::count).reversed().thenComparing(Variant::message))
                .toList();
    }

    private void split(List<Message> messages, int place, SortedMap<Integer, Set<String>> masked) {
        if (messages.size() == 1 || place == messages.get(0).words().size()) {
            found.add(variant(messages, masked));
            return;
        }
        Map<String, List<Message>> byWord = messages.stream()
                .collect(Collectors.groupingBy(message -> message.words().get(place)));
        long common = Math.max(2, count(messages) / COMMON_IS_ONE_IN);
        Set<String> kept = new HashSet<>();
        List<Message> others = new ArrayList<>();
        byWord.forEach((word, withIt) -> {
            if (byWord.size() <= FEW_VALUES || count(withIt) >= common) {
                kept.add(word);
                split(withIt, place + 1, masked);
            } else {
                others.addAll(withIt);
            }
        });
        if (!others.isEmpty()) {
            SortedMap<Integer, Set<String>> more = new TreeMap<>(masked);
            more.put(place, kept);
            split(others, place + 1, more);
        }
    }

    private static Variant variant(List<Message> messages, SortedMap<Integer, Set<String>> masked) {
        Message first = messages.get(0);
        // A later place may have split off messages that all agree in a masked one.
        SortedMap<Integer, Set<String>> differing = new TreeMap<>(masked);
        differing
                .keySet()
                .removeIf(place -> messages.stream()
                        .allMatch(each ->
                                each.words().get(place).equals(first.words().get(place))));
        List<String> shown = new ArrayList<>(first.words());
        differing.keySet().forEach(place -> shown.set(place, "#"));
        boolean cut = String.join("", first.words()).length()
                < first.cause().message().length();
        return new Variant(
                first.cause().variantId(differing), String.join("", shown) + (cut ? "…" : ""), count(messages));
    }

    private static long count(List<Message> messages) {
        return messages.stream().mapToLong(Message::count).sum();
    }

    /**
     * Messages that say the same.
     *
     * @param id by which a search finds their rows
     * @param message with {@code #} in each masked place
     */
    record Variant(String id, String message, long count) {}

    private record Message(ErrorCause cause, List<String> words, long count) {}
}
