package io.outboxee.benchmark.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.outboxee.benchmark.app.Messages.Heard;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeliveriesTest {

    @Test
    void theRateRunsFromTheStartToTheLastDelivery() {
        Deliveries four = new Deliveries(heard(1_000_000, 3_000_000, 0, 2, 1, 3));

        assertThat(four.ofAll(4).perSecond()).isEqualTo(2);
    }

    @Test
    void aMissingAStrayOrARepeatedEventIsNoticed() {
        assertThatIllegalStateException()
                .isThrownBy(() -> new Deliveries(heard(0, 1, 0, 2)).ofAll(3))
                .withMessage("2 events were delivered instead of 3");
        assertThatIllegalStateException()
                .isThrownBy(() -> new Deliveries(heard(0, 1, 0, 2)).ofAll(2))
                .withMessage("Event 2 should not have been delivered");
        assertThatIllegalStateException()
                .isThrownBy(() -> new Deliveries(heard(0, 1, 0, 1, 1)))
                .withMessage("1 deliveries were repeats");
    }

    private static Heard heard(long started, long last, int... numbers) {
        BitSet bits = new BitSet();
        IntStream.of(numbers).forEach(bits::set);
        String text = Base64.getEncoder().encodeToString(bits.toByteArray());
        return new Heard(started, started, last, numbers.length, 0, text, List.of());
    }
}
