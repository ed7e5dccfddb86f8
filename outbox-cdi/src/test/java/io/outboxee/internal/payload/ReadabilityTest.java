package io.outboxee.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.outboxee.internal.config.PayloadCheckMode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

public class ReadabilityTest {

    private final PayloadCodec codec = PayloadCodec.standard();

    @ParameterizedTest
    @CsvSource({
        "Hidden, make it public",
        "Shape, it is abstract",
        "TwoWays, several constructors",
        "NeedsArguments, without parameters",
        "OnlyGetters, would stay empty",
        "Holder, would stay empty"
    })
    void refusesWhatCouldBeWrittenButNotReadBack(String name, String remedy) throws ClassNotFoundException {
        Class<?> type = Class.forName(ReadabilityTest.class.getName() + "$" + name);

        for (PayloadCheckMode mode : List.of(PayloadCheckMode.REFUSE, PayloadCheckMode.WARN)) {
            assertThatIllegalArgumentException()
                    .isThrownBy(Checked.listeningFor(mode, codec, type)::deploy)
                    .withMessageContainingAll("Shop.on cannot work", remedy);
        }
        assertThat(Checked.listeningFor(PayloadCheckMode.OFF, codec, type).deploy().warnings)
                .isEmpty();
    }

    @Test
    void acceptsABeanThatDoesComeBack() {
        assertThat(Checked.warning(Bean.class).deploy().warnings).isEmpty();

        assertThat(codec.read("{\"amount\":3}", Bean.class).getAmount()).isEqualTo(3);
    }

    record Hidden(int amount) {}

    public interface Shape {}

    public record TwoWays(int amount) {
        public TwoWays(String amount) {
            this(amount.length());
        }
    }

    public static class NeedsArguments {
        public int amount;

        public NeedsArguments(int amount) {
            this.amount = amount;
        }
    }

    public static class OnlyGetters {
        int amount;

        public int getAmount() {
            return amount;
        }
    }

    public record Holder(List<OnlyGetters> items) {}

    public static class Bean extends OnlyGetters {
        public void setAmount(int amount) {
            this.amount = amount;
        }
    }
}
