package io.outboxee.internal.config;

import io.outboxee.internal.log.LogText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/**
 * The settings of each subscription.
 *
 * @param defaultName for listeners that give none; it also tells this application from others on the same table
 * @param defaults from the top-level keys
 * @param own of those that have keys of their own, by their names without hyphens, as keys cannot tell those apart
 */
public record SubscriptionConfig(String defaultName, EngineSettings defaults, Map<String, EngineSettings> own) {
    /** The keys that a subscription may have of its own. */
    private static final List<Key> OWN_KEYS = List.of(
            Key.CONCURRENCY,
            Key.BATCH_SIZE,
            Key.MAX_ATTEMPTS,
            Key.BACKOFF_MS,
            Key.MAX_BACKOFF_MS,
            Key.ON_FAILURE,
            Key.TIMEOUT_MS,
            Key.RATE_LIMIT,
            Key.CONSUMER_ENABLED);

    private static final String GROUP = Key.PREFIX + "database.";
    private static final String PREFIX = GROUP + "subscription.";
    static final KeyGroup KEYS = new KeyGroup(
            "A subscription",
            PREFIX,
            OWN_KEYS.stream().map(SubscriptionConfig::ending).toList());

    /** For an application that names none. */
    public static SubscriptionConfig of(EngineSettings settings) {
        return new SubscriptionConfig(SubscriptionName.DEFAULT, settings, Map.of());
    }

    static SubscriptionConfig read(Settings settings) {
        Map<String, EngineSettings> own = new TreeMap<>();
        for (String name : KEYS.names(settings)) {
            own.put(
                    Spelling.plain(name),
                    EngineSettings.read(key -> ownValue(settings, name, key).or(() -> settings.get(key))));
        }
        return new SubscriptionConfig(
                settings.get(Key.DEFAULT_SUBSCRIPTION)
                        .map(set -> set.parse(SubscriptionName::checked))
                        .orElse(SubscriptionName.DEFAULT),
                EngineSettings.read(settings::get),
                own);
    }

    public EngineSettings of(String name) {
        return own.getOrDefault(Spelling.plain(name), defaults);
    }

    public boolean blocksOnFailure(String name) {
        return of(name).blockOnFailure();
    }

    /** As a listener gives it. Throws {@link IllegalArgumentException} if it is not valid. */
    public String nameOrDefault(String given) {
        return given.isBlank() ? defaultName : SubscriptionName.checked(given);
    }

    public SubscriptionConfig map(UnaryOperator<EngineSettings> change) {
        Map<String, EngineSettings> changed = new TreeMap<>(own);
        changed.replaceAll((name, settings) -> change.apply(settings));
        return new SubscriptionConfig(defaultName, change.apply(defaults), changed);
    }

    /**
     * Holds the application's subscriptions against the config, and returns a warning for each key of one that it lacks.
     *
     * @throws ConfigException if keys cannot tell two of them apart
     */
    public static List<String> check(Settings settings, Set<String> names) {
        Map<String, String> byPlain = new HashMap<>();
        for (String name : new TreeSet<>(names)) {
            String other = byPlain.put(Spelling.plain(name), name);
            if (other != null) {
                throw new ConfigException("Config cannot tell the subscriptions " + LogText.quote(other) + " and "
                        + LogText.quote(name) + " apart, as hyphens do not count in keys; rename one");
            }
        }
        return settings.names().stream()
                .filter(key -> KEYS.nameIn(key)
                        .filter(name -> !byPlain.containsKey(Spelling.plain(name)))
                        .isPresent())
                .map(key -> "The config key " + LogText.quote(key) + " applies to no listener of this application. "
                        + SubscriptionName.unknown(KEYS.nameIn(key).orElseThrow(), names))
                .toList();
    }

    private static Optional<Setting> ownValue(Settings settings, String name, Key key) {
        return OWN_KEYS.contains(key) ? settings.get(PREFIX + name + "." + ending(key)) : Optional.empty();
    }

    private static String ending(Key key) {
        return key.toString().replace(GROUP, "");
    }
}
