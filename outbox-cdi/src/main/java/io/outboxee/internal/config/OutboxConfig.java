package io.outboxee.internal.config;

import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.ColumnText;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All settings, checked.
 *
 * @param connections JNDI names of the data sources, the main one first
 * @param keepPublished null to keep for ever
 * @param keepInbox null to keep for ever
 * @param consoleRole null if there is no console
 */
public record OutboxConfig(
        Provider provider,
        List<String> connections,
        StoreSettings store,
        SubscriptionConfig subscriptions,
        int maxPayloadBytes,
        PayloadCheckMode payloadCheck,
        RelayConfig relay,
        @Nullable Duration keepPublished,
        @Nullable Duration keepInbox,
        @Nullable String consoleRole) {

    private static final int MAX_CHANNEL = 63;

    /**
     * Throws {@link ConfigException} at the first bad value.
     *
     * @param businessData the data sources of the application's persistence units
     */
    public static OutboxConfig read(Settings settings, List<String> businessData) {
        return of(settings, ConnectionChoice.of(settings, businessData, provider(settings) != Provider.MEMORY));
    }

    /** The same outside a server, where no data source is looked up and so none need be named. */
    public static OutboxConfig withoutServer(Settings settings, List<String> businessData) {
        return of(settings, ConnectionChoice.of(settings, businessData, false));
    }

    /** The same for an application without a persistence unit. */
    public static OutboxConfig read(Settings settings) {
        return withoutServer(settings, List.of());
    }

    public static Provider provider(Settings settings) {
        return settings.get(Key.PROVIDER)
                .map(s -> s.means("postgresql") ? Provider.POSTGRES : s.choice(Provider.class))
                .orElse(Provider.DATABASE);
    }

    private static OutboxConfig of(Settings settings, List<String> connections) {
        Provider provider = provider(settings);
        return new OutboxConfig(
                provider,
                connections,
                store(settings, provider),
                SubscriptionConfig.read(settings),
                integer(settings, Key.MAX_PAYLOAD_BYTES, 2, 1 << 30).orElse(4 << 20),
                settings.choice(Key.PAYLOAD_CHECK, PayloadCheckMode.REFUSE),
                RelayConfig.read(settings, provider),
                settings.get(Key.RETENTION_PUBLISHED).map(Setting::duration).orElse(null),
                settings.get(Key.RETENTION_INBOX).map(Setting::duration).orElse(null),
                settings.get(Key.CONSOLE_ROLE).map(OutboxConfig::role).orElse(null));
    }

    /** The top-level keys. */
    public EngineSettings engine() {
        return subscriptions.defaults();
    }

    public boolean consumerEnabled() {
        return engine().enabled();
    }

    /** The subscription that the relay is in. By default that is its own, so that a broker's outage holds up no listener. */
    public String relaySubscription() {
        return relay.subscription().isBlank()
                ? SubscriptionName.ofRelay(subscriptions.defaultName())
                : relay.subscription();
    }

    // An LDAP name has commas too.
    private static String role(Setting setting) {
        if (setting.text().contains(",") && !setting.text().contains("=")) {
            throw setting.mustBe("one role, not a list");
        }
        return setting.text();
    }

    /** The configured connection that an event or a listener names; the main one for a blank name. */
    public String connection(String name) {
        if (name.isBlank()) {
            return connections.get(0);
        }
        return connections.stream()
                .filter(known -> JndiNames.same(known, name.strip()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("connection " + LogText.quote(name) + " is not one of "
                        + connections + "; add it to " + Key.EXTRA_CONNECTIONS));
    }

    private static StoreSettings store(Settings settings, Provider provider) {
        return new StoreSettings(
                settings.get(Key.TABLE).map(s -> s.parse(TableName::parse)).orElse(TableName.DEFAULT),
                settings.get(Key.CHANNEL).map(s -> channel(s, provider)).orElse("firefly_eda_events"),
                settings.choice(Key.CLAIM_STRATEGY, ClaimStrategy.AUTO),
                settings.choice(Key.SCHEMA, SchemaMode.MIGRATE),
                Duration.ofSeconds(integer(settings, Key.STATEMENT_TIMEOUT_SECONDS, 1, EngineSettings.DAY_IN_SECONDS)
                        .orElse(30)));
    }

    private static String channel(Setting setting, Provider provider) {
        if (provider == Provider.POSTGRES && setting.text().getBytes(StandardCharsets.UTF_8).length > MAX_CHANNEL) {
            throw setting.mustBe("at most " + MAX_CHANNEL + " bytes long, PostgreSQL's limit for a channel");
        }
        return setting.parse(text -> ColumnText.name("it", text, MAX_CHANNEL));
    }

    private static Optional<Integer> integer(Settings settings, Key key, int min, int max) {
        return settings.get(key).map(setting -> setting.integer(min, max));
    }
}
