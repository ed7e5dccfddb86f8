package io.outboxee.benchmark.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.outboxee.benchmark.db.Address;
import io.outboxee.benchmark.measures.Measure;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {

    @Test
    void withoutOptionsItIsAFullRunOnSqlite() {
        Options options = read(Map.of());

        assertThat(options.databases()).containsExactly(Address.SQLITE);
        assertThat(options.isFull()).isTrue();
        assertThat(Measure.chosen(options.measures(), "sqlite"))
                .containsExactly(Measure.DRAIN, Measure.OPERATOR, Measure.BACKLOG);
    }

    @Test
    void urlsAndServicesMix() {
        Options options = read(Map.of(
                "benchmark.url", "jdbc:postgresql://a:1,b:2/db, MySQL,jdbc:mariadb://c/db?user=own,sqlite",
                "benchmark.user", "shared"));

        assertThat(options.databases())
                .containsExactly(
                        new Address("jdbc:postgresql://a:1,b:2/db", "shared", ""),
                        new Address("jdbc:mysql://d/db", "", ""),
                        new Address("jdbc:mariadb://c/db?user=own", "own", ""),
                        Address.SQLITE);
    }

    @ParameterizedTest
    @CsvSource({
        "benchmark.scale, 0.5",
        "benchmark.rounds, 2",
        "benchmark.jvm, -Xint",
        "firefly.eda.database.batch-size, 7"
    })
    void anyDepartureMakesAReducedRunAndIsShown(String name, String value) {
        Options options = read(Map.of(name, value));

        assertThat(options.isFull()).isFalse();
        assertThat(options.describe()).contains(value);
    }

    @ParameterizedTest
    @CsvSource({
        "benchmark.scale, 0",
        "benchmark.rounds, 1.5",
        "benchmark.round, 3",
        "benchmark.url, jdbc:h2:mem:x",
        "benchmark.url, mariadb"
    })
    void aBadOptionIsNamed(String name, String value) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read(Map.of(name, value)))
                .withMessageContaining(name);
    }

    @Test
    void aMeasureRunsWhereItIsNamedIfItCan() {
        List<String> names = read(Map.of("benchmark.measures", "Snapshot, HOT")).measures();

        assertThat(Measure.chosen(names, "postgresql")).containsExactly(Measure.HOT, Measure.SNAPSHOT);
        assertThat(Measure.chosen(names, "mysql")).containsExactly(Measure.HOT);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Measure.chosen(List.of("drian"), "mysql"))
                .withMessageContainingAll("drian", "drain");
    }

    private static Options read(Map<String, String> given) {
        Properties properties = new Properties();
        properties.putAll(given);
        return Options.read(properties, Map.of("OUTBOX_TEST_MYSQL_URL", "jdbc:mysql://d/db"));
    }
}
