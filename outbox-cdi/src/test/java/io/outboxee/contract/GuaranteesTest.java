package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class GuaranteesTest extends SubscriptionContract {

    /** Each target has seeds of its own. {@code -Dseeds=500} searches further. */
    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("seeds", 2));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void holdThroughRandomWritesFailuresCrashesAndExpiries(long seed) throws SQLException {
        assertThat(new Simulation(new DatabaseWorld(this), seed * Target.values().length + target.ordinal())
                        .run(300)
                        .seen
                        .get("deliveries"))
                .isGreaterThan(10);
    }
}
