package io.outboxee.benchmark.rig;

import io.outboxee.benchmark.db.Address;
import io.outboxee.servers.Build;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The {@code -Dbenchmark.*} properties.
 *
 * @param measures empty for all
 * @param config the {@code -Dfirefly.eda.*} properties, which go to the application
 */
public record Options(
        List<Address> databases,
        List<String> measures,
        int rounds,
        double scale,
        Map<String, String> config,
        List<String> jvmOptions,
        Path results) {

    private static final int FULL_ROUNDS = 3;
    private static final List<String> KEYS =
            List.of("url", "user", "password", "measures", "rounds", "scale", "jvm", "results");

    // A URL may have commas of its own, between hosts.
    private static final Pattern BETWEEN_URLS = Pattern.compile("\\s*,\\s*(?=jdbc:|\\w+\\s*(,|$))|\\s+");

    /** Throws {@link IllegalArgumentException}, naming the property, at the first bad one. */
    public static Options read(Properties properties, Map<String, String> environment) {
        Map<String, String> config = new TreeMap<>();
        for (String name : properties.stringPropertyNames()) {
            if (name.startsWith("firefly.eda.")) {
                config.put(name, properties.getProperty(name));
            } else if (name.startsWith("benchmark.") && !KEYS.contains(name.substring("benchmark.".length()))) {
                throw new IllegalArgumentException(
                        "-D" + name + " is unknown; after \"benchmark.\" comes one of " + KEYS);
            }
        }
        double rounds = positive(properties, "rounds", FULL_ROUNDS);
        if (rounds != Math.rint(rounds)) {
            throw new IllegalArgumentException("-Dbenchmark.rounds must be a whole number, but is " + rounds);
        }
        String results = text(properties, "results");
        return new Options(
                databases(properties, environment),
                words(text(properties, "measures").toLowerCase(Locale.ROOT), Pattern.compile("[,\\s]+")),
                (int) rounds,
                positive(properties, "scale", 1),
                config,
                words(text(properties, "jvm"), Pattern.compile("\\s+")),
                results.isEmpty() ? Build.target().resolve("benchmark") : Build.projectFile(results));
    }

    /** A number of rows or milliseconds, at this run's scale. */
    public int scaled(int full) {
        return (int) Math.max(1, Math.round(full * scale));
    }

    /** Whether the figures may be published: full size, enough rounds, and default settings. */
    public boolean isFull() {
        return scale == 1 && rounds >= FULL_ROUNDS && config.isEmpty() && jvmOptions.isEmpty();
    }

    public String describe() {
        List<String> parts = new ArrayList<>(List.of(
                "scale=" + BigDecimal.valueOf(scale).stripTrailingZeros().toPlainString(), "rounds=" + rounds));
        config.forEach((key, value) -> parts.add(key + "=" + value));
        parts.addAll(jvmOptions);
        return String.join(", ", parts);
    }

    private static List<Address> databases(Properties properties, Map<String, String> environment) {
        List<Address> databases = new ArrayList<>();
        for (String given : words(text(properties, "url"), BETWEEN_URLS)) {
            String name = given.toLowerCase(Locale.ROOT);
            if (name.equals("sqlite") || name.startsWith("jdbc:sqlite:")) {
                databases.add(Address.SQLITE);
            } else if (name.matches("jdbc:(postgresql|mysql|mariadb)://.+")) {
                databases.add(new Address(
                        given, credential(given, "user", properties), credential(given, "password", properties)));
            } else if (name.matches("postgres(ql)?|mysql|mariadb")) {
                databases.add(testService(name.replaceFirst("postgres$", "postgresql"), environment));
            } else {
                throw new IllegalArgumentException("-Dbenchmark.url takes JDBC URLs of PostgreSQL, MySQL and MariaDB,"
                        + " or the words postgresql, mysql, mariadb and sqlite; entry " + (databases.size() + 1)
                        + " is neither");
            }
        }
        return databases.isEmpty() ? List.of(Address.SQLITE) : databases;
    }

    private static Address testService(String name, Map<String, String> environment) {
        String prefix = "OUTBOX_TEST_" + name.toUpperCase(Locale.ROOT);
        String url = environment.getOrDefault(prefix + "_URL", "").strip();
        if (url.isEmpty()) {
            throw new IllegalArgumentException("-Dbenchmark.url names " + name + ", but " + prefix + "_URL is not set");
        }
        return new Address(
                url,
                environment.getOrDefault(prefix + "_USER", ""),
                environment.getOrDefault(prefix + "_PASSWORD", ""));
    }

    private static String credential(String url, String name, Properties properties) {
        var inUrl = Pattern.compile("[?&]" + name + "=([^&]*)").matcher(url);
        return inUrl.find() ? inUrl.group(1) : properties.getProperty("benchmark." + name, "");
    }

    private static double positive(Properties properties, String name, double otherwise) {
        String text = text(properties, name);
        if (text.isEmpty()) {
            return otherwise;
        }
        if (!text.matches("\\d*\\.?\\d+") || Double.parseDouble(text) == 0) {
            throw new IllegalArgumentException("-Dbenchmark." + name + " must be a number above 0, but is " + text);
        }
        return Double.parseDouble(text);
    }

    private static List<String> words(String text, Pattern separator) {
        return Arrays.stream(separator.split(text))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    private static String text(Properties properties, String name) {
        return properties.getProperty("benchmark." + name, "").strip();
    }
}
