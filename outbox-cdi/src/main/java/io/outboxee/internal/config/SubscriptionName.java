package io.outboxee.internal.config;

import io.outboxee.internal.log.LogText;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.regex.Pattern;

/** The rules for a subscription's name, and the messages for one that breaks them. */
public final class SubscriptionName {
    public static final String DEFAULT = "default";

    private static final String RELAY = "relay";
    private static final int LONGEST = 63;
    private static final Pattern VALID = Pattern.compile("(?=.*[a-z0-9])[a-z0-9-]{1," + LONGEST + "}");

    private SubscriptionName() {}

    /** Without the spaces around it. Throws {@link IllegalArgumentException} with the nearest valid name. */
    public static String checked(String given) {
        String name = given.strip();
        if (VALID.matcher(name).matches()) {
            return name;
        }
        String tidy =
                name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-").replaceAll("^-|-$", "");
        throw new IllegalArgumentException("a subscription's name is up to " + LONGEST
                + " lower-case letters, digits and hyphens, which " + LogText.quote(name) + " is not"
                + (tidy.isEmpty()
                        ? ""
                        : "; the nearest is " + LogText.quote(tidy.substring(0, Math.min(tidy.length(), LONGEST)))));
    }

    /** The relay's own subscription, in an application with this {@code default-subscription}. */
    static String ofRelay(String owner) {
        String ending = "-" + RELAY;
        return owner.equals(DEFAULT)
                ? RELAY
                : owner.substring(0, Math.min(owner.length(), LONGEST - ending.length())) + ending;
    }

    /** A sentence about a name that is not among those known. */
    public static String unknown(String name, Collection<String> known) {
        String plain = Spelling.plain(LogText.oneLine(name, 4 * LONGEST));
        return "There is no subscription " + LogText.quote(name)
                + known.stream()
                        .sorted()
                        .min(Comparator.comparingInt(each -> Spelling.distance(plain, Spelling.plain(each))))
                        .map(nearest -> ". The nearest known one is " + LogText.quote(nearest))
                        .orElse("");
    }
}
