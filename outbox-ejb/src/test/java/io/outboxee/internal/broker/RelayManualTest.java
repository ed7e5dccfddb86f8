package io.outboxee.internal.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.internal.config.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RelayManualTest {

    @ParameterizedTest
    @EnumSource
    void eachKeyOfABrokerHasARowInTheManual(Broker broker) throws IOException {
        List<String> rows = Arrays.stream(Key.values())
                .filter(key -> key.toString().startsWith(Key.PREFIX + broker + "."))
                .map(key -> "| `" + key + "` |")
                .toList();

        assertThat(rows).isNotEmpty();
        assertThat(Files.readString(Path.of("../docs/relay.md"))).contains(rows);
    }
}
