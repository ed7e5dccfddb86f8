package io.outboxee.contract;

import java.sql.SQLException;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class GuaranteesTest extends Contract {

    /** {@code -Dseeds=500} searches further. */
    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("seeds", 4));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void holdThroughRandomWritesFailuresCrashesAndExpiries(long seed) throws SQLException {
        new Simulation(this, seed).run(300);
    }
}
