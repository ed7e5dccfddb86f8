package io.outboxee.internal.config;

import io.outboxee.internal.log.LogText;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigValue;

/** The application's {@code firefly.eda.} settings, found under any spelling of their keys. */
public final class Settings {

    private static final String PREFIX = Spelling.plain(Key.PREFIX);
    private static final Pattern OUTBOX_GROUP = Pattern.compile("^" + PREFIX + "(database|postgres)?");
    private static final Pattern EXPRESSION_WITHOUT_DEFAULT = Pattern.compile("\\$\\{[^:}]*}");

    /** The keys whose values may well begin and end with a quotation mark. */
    private static final Pattern SECRET = Pattern.compile("(?i)password|secret");

    // Kafka has its own lists of client properties, and the rest belong to LaraFly's broker consumer.
    private static final Pattern OTHER_GROUPS =
            Pattern.compile(PREFIX + "(kafka(producer|consumer).+|rabbitmq(queue|prefetch|dlx))");

    private final Config config;
    private final Map<String, NavigableSet<String>> spellings = new TreeMap<>();

    public Settings(Config config) {
        this.config = config;
        for (String name : config.getPropertyNames()) {
            String plain = Spelling.plain(name);
            if (plain.startsWith(PREFIX)) {
                spellings.computeIfAbsent(plain, unused -> new TreeSet<>()).add(name);
            }
        }
    }

    public Optional<Setting> get(Key key) {
        return key.names().stream().map(this::get).flatMap(Optional::stream).findFirst();
    }

    /** By full name. The source with the highest ordinal decides, and a blank value there means unset. */
    public Optional<Setting> get(String name) {
        List<ConfigValue> values = Stream.concat(
                        Stream.of(name), spellings.getOrDefault(Spelling.plain(name), new TreeSet<>()).stream())
                .map(config::getConfigValue)
                .filter(value -> value.getRawValue() != null)
                .sorted(Comparator.comparingInt(ConfigValue::getSourceOrdinal).reversed())
                .toList();
        if (values.isEmpty()) {
            return Optional.empty();
        }
        ConfigValue first = values.get(0);
        String text = textOf(first);
        for (ConfigValue other : values) {
            if (other.getSourceOrdinal() == first.getSourceOrdinal()
                    && !textOf(other).equals(text)) {
                throw new ConfigException(name + " is set twice with different values, as "
                        + LogText.quote(first.getName()) + " and as " + LogText.quote(other.getName()) + "; keep one");
            }
        }
        return text.isEmpty() ? Optional.empty() : Optional.of(new Setting(name, text));
    }

    <E extends Enum<E>> E choice(Key key, E otherwise) {
        return get(key).map(set -> set.choice(otherwise.getDeclaringClass())).orElse(otherwise);
    }

    /** The keys that are set under our prefix, as they were spelt. */
    public List<String> names() {
        return spellings.values().stream().flatMap(NavigableSet::stream).toList();
    }

    /** One warning for each key that is set but means nothing. */
    public List<String> unknownKeyWarnings() {
        List<String> known = Arrays.stream(Key.values())
                .flatMap(key -> key.names().stream())
                .map(Spelling::plain)
                .toList();
        return spellings.entrySet().stream()
                .filter(set -> !known.contains(set.getKey())
                        && SubscriptionConfig.KEYS.nameIn(set.getKey()).isEmpty()
                        && InboundConfig.KEYS.nameIn(set.getKey()).isEmpty()
                        && !OTHER_GROUPS.matcher(set.getKey()).matches())
                .map(set -> "Unknown config key " + LogText.quote(set.getValue().first()) + " is ignored. "
                        + SubscriptionConfig.KEYS
                                .advice(set.getKey())
                                .or(() -> InboundConfig.KEYS.advice(set.getKey()))
                                .orElseGet(() -> "The nearest known key is " + nearest(set.getKey())))
                .toList();
    }

    // Without the group, so that a key that is right but for its group is found too.
    private static Key nearest(String plain) {
        String tail = withoutGroup(plain);
        return Arrays.stream(Key.values())
                .min(Comparator.comparingInt(key -> {
                    String candidate = Spelling.plain(key.toString());
                    return Math.min(
                            Spelling.distance(plain, candidate), Spelling.distance(tail, withoutGroup(candidate)));
                }))
                .orElseThrow();
    }

    private static String withoutGroup(String plain) {
        return OUTBOX_GROUP.matcher(plain).replaceFirst("");
    }

    // MicroProfile Config reports an expression that it cannot expand as unset, which would bring in the default.
    private static String textOf(ConfigValue value) {
        if (value.getValue() == null
                && EXPRESSION_WITHOUT_DEFAULT.matcher(value.getRawValue()).find()) {
            throw new ConfigException(value.getName() + " holds an expression that refers to an unset property");
        }
        String text = Objects.requireNonNullElse(value.getValue(), "").strip();
        return SECRET.matcher(value.getName()).find() ? text : Setting.unquoted(text);
    }
}
