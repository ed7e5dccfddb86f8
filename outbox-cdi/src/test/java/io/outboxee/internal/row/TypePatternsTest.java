package io.outboxee.internal.row;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypePatternsTest {

    @ParameterizedTest
    @CsvSource(delimiter = ' ', textBlock = """
            order.* order.confirmed true
            order.* order. true
            order.* order false
            order.* Order.confirmed false
            order.* my.order.confirmed false
            * a/b.c true
            *.created a.b.created true
            a*b*c abbbcbc true
            a*b*c abbbcb false
            a.b aXb false
            v? v1 true
            v? v false
            v? v12 false
            v? v😀 true
            v[0-9] v7 true
            v[0-9] vx false
            v[!0-9] vx true
            v[^0-9] v7 false
            v[]x] v] true
            v[!]] v] false
            v[a-] v- true
            v[a\\-z] vb false
            v[[:digit:]x] v3 true
            v[[:digit:]x] vy false
            v[1 v[1 true
            v\\* v* true
            v\\* v1 false
            App\\\\Events\\\\* App\\Events\\Paid true
            """)
    void matchesAsTheShellDoes(String pattern, String type, boolean expected) {
        assertThat(TypePatterns.of(List.of(pattern)).test(type)).isEqualTo(expected);
    }

    @Test
    void onlyPatternsWithoutWildcardsNameATypeExactly() {
        assertThat(TypePatterns.of(List.of("a.b", "a.*", "a?", "a[b]", "c\\*")).exact())
                .containsExactlyInAnyOrder("a.b", "c*");
    }

    @Test
    void namesAreNotPatterns() {
        assertThat(TypePatterns.exactly(Set.of("a*"))).accepts("a*").rejects("ab");
    }

    @Test
    @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void manyStarsDoNotExplode() {
        assertThat(TypePatterns.of(List.of("*a".repeat(100) + "b"))).rejects("a".repeat(255));
    }
}
