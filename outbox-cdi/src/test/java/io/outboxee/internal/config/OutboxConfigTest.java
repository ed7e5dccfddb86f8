package io.outboxee.internal.config;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutboxConfigTest {

    private static final String DB = "firefly.eda.database.";

    @Test
    void defaults() {
        OutboxConfig config = TestConfig.of();

        assertThat(config.provider()).isEqualTo(Provider.DATABASE);
        assertThat(config.connections()).containsExactly("java:comp/DefaultDataSource");
        assertThat(config.store())
                .isEqualTo(new StoreSettings(
                        TableName.DEFAULT,
                        "firefly_eda_events",
                        ClaimStrategy.AUTO,
                        SchemaMode.MIGRATE,
                        Duration.ofSeconds(30)));
        assertThat(config.engine())
                .isEqualTo(new EngineSettings(
                        100,
                        4,
                        3,
                        ofSeconds(300),
                        ofMillis(500),
                        ofSeconds(5),
                        ofSeconds(300),
                        true,
                        null,
                        Duration.ofSeconds(30),
                        true,
                        500,
                        ofSeconds(30),
                        null));
        assertThat(config.consumerEnabled()).isTrue();
        assertThat(config.maxPayloadBytes()).isEqualTo(4_194_304);
        assertThat(config.relay().downstream()).isNull();
        assertThat(config.relay().events()).accepts("any.thing");
        assertThat(config.relay().format()).isEqualTo(RelayConfig.Format.LARAFLY);
        assertThat(config.keepPublished()).isNull();
        assertThat(config.keepInbox()).isNull();
        assertThat(config.consoleRole()).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"order.*, paid\"", "'order.*,paid'", "\"order.*\", \"paid\"", "order.[;x],paid,a\\\\;b"})
    void quotesAreNoPartOfAValueButOfAPassword(String events) {
        Settings settings = TestConfig.settings(
                Map.of(), DB + "relay.events=" + events, DB + "batch-size=\"7\"", "firefly.eda.rabbitmq.password='x'");

        assertThat(OutboxConfig.read(settings).relay().events())
                .accepts("order.x", "paid")
                .rejects("other");
        assertThat(OutboxConfig.read(settings).engine().batchSize()).isEqualTo(7);
        assertThat(settings.get(Key.RABBITMQ_PASSWORD).map(Setting::text)).contains("'x'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"order.*;stock.*", "order.* stock.*", "paid # for the bank"})
    void patternsThatWouldRelayNothingAreRefused(String events) {
        assertThatThrownBy(() -> TestConfig.of(DB + "relay.events=" + events))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll(DB + "relay.events", "looks like a list, or ends in a comment");
    }

    @Test
    void everyKeyAsPeopleTypeIt() {
        OutboxConfig config = TestConfig.of(
                "firefly.eda.provider = Postgres  ",
                DB + "connection=jdbc/shop\t",
                DB + "extra-connections= jdbc/a , jdbc/b,,jdbc/shop,jdbc/a,",
                DB + "channel=Shop-\"Events\"",
                DB + "table=app.events ",
                DB + "claim-strategy=SKIP_LOCKED",
                DB + "schema=Validate",
                DB + "batch-size=7 ",
                DB + "concurrency=2",
                DB + "max-attempts=9",
                DB + "lease-seconds=11",
                DB + "poll-interval-ms=60000",
                DB + "retry.backoff-ms=0",
                DB + "retry.max-backoff-ms=20",
                DB + "ordering.on-failure=CONTINUE",
                DB + "consumer.enabled=Off",
                DB + "max-payload-bytes=1000",
                DB + "retention.published=p7d",
                DB + "retention.inbox=PT12H",
                DB + "console.role=Ops ",
                DB + "relay.downstream-provider= myBean ",
                DB + "relay.events=order.*, paid",
                DB + "relay.format=CloudEvents");

        assertThat(config.provider()).isEqualTo(Provider.POSTGRES);
        assertThat(config.connections()).containsExactly("jdbc/shop", "jdbc/a", "jdbc/b");
        assertThat(config.store())
                .isEqualTo(new StoreSettings(
                        new TableName("app", "events"),
                        "Shop-\"Events\"",
                        ClaimStrategy.SKIP_LOCKED,
                        SchemaMode.VALIDATE,
                        Duration.ofSeconds(30)));
        assertThat(config.engine())
                .isEqualTo(new EngineSettings(
                        7,
                        2,
                        9,
                        ofSeconds(11),
                        ofSeconds(60),
                        ofMillis(0),
                        ofMillis(20),
                        false,
                        null,
                        Duration.ofSeconds(30),
                        false,
                        7,
                        ofSeconds(30),
                        null));
        assertThat(config.consumerEnabled()).isFalse();
        assertThat(config.maxPayloadBytes()).isEqualTo(1000);
        assertThat(config.keepPublished()).isEqualTo(ofDays(7));
        assertThat(config.keepInbox()).isEqualTo(ofHours(12));
        assertThat(config.consoleRole()).isEqualTo("Ops");
        assertThat(config.relay().downstream()).isEqualTo("myBean");
        assertThat(config.relay().events()).accepts("order.x", "paid").rejects("other");
        assertThat(config.relay().format()).isEqualTo(RelayConfig.Format.CLOUDEVENTS);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "firefly.eda.database.max_attempts",
                "firefly.eda.database.maxAttempts",
                "FIREFLY_EDA_DATABASE_MAX_ATTEMPTS",
                "\uFEFFfirefly.eda.database.max-attempts",
                "firefly.eda.postgres.max_attempts",
                "firefly.eda.postgres.max-attempts"
            })
    void otherSpellingsOfAKey(String key) {
        Settings settings = TestConfig.settings(Map.of(), key + "=8");

        assertThat(OutboxConfig.read(settings).engine().maxAttempts()).isEqualTo(8);
        assertThat(settings.unknownKeyWarnings()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"FIREFLY_EDA_DATABASE_BATCH_SIZE", "FIREFLY_EDA_DATABASE_BATCHSIZE"})
    void theEnvironmentOverridesTheFile(String variable) {
        Settings settings = TestConfig.settings(Map.of(variable, "5\r"), DB + "batch-size=6");

        assertThat(OutboxConfig.read(settings).engine().batchSize()).isEqualTo(5);
        assertThat(settings.unknownKeyWarnings()).isEmpty();
    }

    @Test
    void theDatabaseKeyWinsOverItsAlias() {
        assertThat(TestConfig.of("firefly.eda.postgres.connection=a", DB + "connection=b")
                        .connections())
                .containsExactly("b");
    }

    @Test
    void anEmptyValueMeansUnset() {
        Settings settings = TestConfig.settings(
                Map.of("FIREFLY_EDA_DATABASE_BATCH_SIZE", " "),
                DB + "batch-size=6",
                DB + "concurrency=",
                DB + "console.role=${NO_SUCH_ROLE:}");
        OutboxConfig config = OutboxConfig.read(settings);

        assertThat(config.engine()).isEqualTo(TestConfig.of().engine());
        assertThat(config.consoleRole()).isNull();
    }

    @Test
    void oneBackoffKeyAloneNeverConflictsWithTheOthersDefault() {
        assertThat(TestConfig.of(DB + "retry.backoff-ms=600000").engine().maxBackoff())
                .isEqualTo(ofSeconds(600));
        assertThat(TestConfig.of(DB + "retry.max-backoff-ms=100").engine().backoff())
                .isEqualTo(ofMillis(100));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            provider                  | kafka     | one of memory, database, postgres
            provider                  | ${NOT_SET} | unset property
            database.claim-strategy   | fast      | one of auto, skip-locked, read-past, optimistic-lease
            database.batch-size       | 1001      | from 1 to 1000
            database.max-attempts     | 0         | from 1 to
            database.lease-seconds    | 5m        | a whole number
            database.poll-interval-ms | 9         | from 10 to
            postgres.max_attempts     | 99999999999 | a whole number
            database.consumer.enabled | flase     | true or false
            database.retention.inbox  | 7 days    | P30D
            database.retention.inbox  | -P1D      | P30D
            database.table            | a;b       | schema.name
            database.relay.events     | ,         | one or more patterns
            """)
    void aBadValueNamesItsKeyAndWhatIsAllowed(String key, String value, String allowed) {
        assertThatThrownBy(() -> TestConfig.of(Key.PREFIX + key + "=" + value))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll(Key.PREFIX + key, allowed);
    }

    @Test
    void conflictsAreRefused() {
        assertThatThrownBy(() -> TestConfig.of("firefly.eda.provider=memory", DB + "relay.downstream-provider=kafka"))
                .hasMessageContainingAll("relay.downstream-provider", "firefly.eda.provider is memory");
        assertThatThrownBy(() -> TestConfig.of(DB + "batch-size=1", DB + "batch_size=2"))
                .hasMessageContainingAll("set twice", "batch-size", "batch_size");
        assertThatThrownBy(() -> TestConfig.of(DB + "retry.backoff-ms=9", DB + "retry.max-backoff-ms=8"))
                .hasMessageContainingAll("retry.max-backoff-ms is 8", "retry.backoff-ms");
    }

    @Test
    void aChannelMustFitItsColumnAndPostgresql() {
        assertThatThrownBy(() -> TestConfig.of(DB + "channel=" + "c".repeat(64)))
                .hasMessageContainingAll(DB + "channel", "63");
        assertThatThrownBy(() -> TestConfig.of("firefly.eda.provider=PostgreSQL", DB + "channel=" + "é".repeat(32)))
                .hasMessageContainingAll(DB + "channel", "63 bytes");
    }

    @ParameterizedTest
    @CsvSource({
        "firefly.eda.database.max-atempts, firefly.eda.database.max-attempts",
        "firefly.eda.postgres.batch-size, firefly.eda.database.batch-size",
        "firefly.eda.databse.table, firefly.eda.database.table",
        "firefly.eda.database.provider, firefly.eda.provider",
        "FIREFLY_EDA_DATABASE_CONECTION, firefly.eda.database.connection"
    })
    void anUnknownKeyDrawsOneWarningWithTheNearest(String key, String nearest) {
        assertThat(TestConfig.settings(Map.of(key, "secret"), "firefly.other=1").unknownKeyWarnings())
                .singleElement()
                .asString()
                .containsIgnoringCase(key)
                .endsWith(nearest)
                .doesNotContain("secret");
    }

    @Test
    void theManualListsExactlyTheKnownKeys() throws IOException {
        List<String> documented = Pattern.compile("`(firefly\\.eda\\.[a-z_.-]*[a-z])`")
                .matcher(Files.readString(Path.of("../docs/configuration.md")))
                .results()
                .map(found -> found.group(1))
                .toList();

        assertThat(documented)
                .hasSameElementsAs(Arrays.stream(Key.values())
                        .flatMap(key -> key.names().stream())
                        .toList());
    }
}
