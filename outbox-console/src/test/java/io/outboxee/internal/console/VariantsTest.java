package io.outboxee.internal.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.outboxee.internal.admin.ErrorCause;
import io.outboxee.internal.console.Variants.Variant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.Test;

class VariantsTest {
    private final Map<ErrorCause, Long> counts = new HashMap<>();

    @Test
    void aPlaceWithFewValuesSplitsAGroup() {
        add(20, number -> "call " + number + " failed with 503");
        add(10, number -> "call " + number + " failed with 401");

        assertVariants(tuple("call # failed with 503", 20L), tuple("call # failed with 401", 10L));
    }

    @Test
    void aPlaceWithManyValuesIsMaskedThoughTheyAreWords() {
        add(1500, number -> "The customer " + name(number) + " has moved");
        add(1500, number -> "The customer " + name(number) + (number % 2 == 0 ? " Smith" : "") + " is blocked");

        assertVariants(tuple("The customer # has moved", 1500L), tuple("The customer # is blocked", 1500L));
    }

    @Test
    void aCommonValueIsNotLostAmongManyRareOnes() {
        add(300, number -> "no mailbox " + name(number));
        add(100, number -> "no mailbox server");
        add(3, number -> "Smtp is down");

        assertVariants(tuple("no mailbox #", 300L), tuple("no mailbox server", 100L), tuple("Smtp is down", 3L));
    }

    @Test
    void aLongMessageIsCutAfterTheSameWordsWhateverTheirLength() {
        add(200, number -> number + " x".repeat(1000));

        assertVariants(tuple("#" + " x".repeat(59) + " …", 200L));
    }

    /** Each variant's id must also find exactly the rows that it counts, or a discard would take others. */
    private void assertVariants(Tuple... expected) {
        List<Variant> variants = Variants.of(counts);
        assertThat(variants).extracting(Variant::message, Variant::count).containsExactly(expected);
        for (Variant variant : variants) {
            assertThat(counts.entrySet().stream()
                            .filter(each -> each.getKey().isOf(variant.id()))
                            .mapToLong(Map.Entry::getValue)
                            .sum())
                    .isEqualTo(variant.count());
        }
    }

    private void add(int count, IntFunction<String> message) {
        for (int number = 0; number < count; number++) {
            counts.merge(ErrorCause.of("mail", "send: a.Refusal: " + message.apply(number), "here"), 1L, Long::sum);
        }
    }

    private static String name(int number) {
        return "Mü"
                + String.valueOf(number)
                        .chars()
                        .mapToObj(digit -> Character.toString(digit - '0' + 'a'))
                        .collect(Collectors.joining());
    }
}
