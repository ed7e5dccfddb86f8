package io.outboxee.internal.config;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Keys with a name of the user's in their middle, such as {@code firefly.eda.inbound.<name>.source}. */
final class KeyGroup {

    private final String owner;
    private final String prefix;
    private final List<String> endings;

    /** Matches a key whose punctuation has become hyphens. */
    private final Pattern form;

    /** @param owner what has such keys, as a sentence begins */
    KeyGroup(String owner, String prefix, List<String> endings) {
        this.owner = owner;
        this.prefix = prefix;
        this.endings = endings;
        form = Pattern.compile("-?" + hyphensAnywhere(prefix) + "([a-z0-9].*?)-?(?:"
                + endings.stream().map(KeyGroup::hyphensAnywhere).collect(Collectors.joining("|")) + ")");
    }

    /** Each name that has a value, once. Of its spellings, that with the most hyphens is taken. */
    Collection<String> names(Settings settings) {
        Map<String, String> names = new TreeMap<>();
        for (String key : settings.names()) {
            nameIn(key)
                    .filter(name -> settings.get(key).isPresent())
                    .ifPresent(name -> names.merge(
                            Spelling.plain(name), name, (one, other) -> one.length() >= other.length() ? one : other));
        }
        return names.values();
    }

    /** The name to which a key of any spelling belongs. */
    Optional<String> nameIn(String key) {
        Matcher parts = form.matcher(key.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-"));
        return parts.matches() ? Optional.of(parts.group(1)) : Optional.empty();
    }

    /** What to say of an unknown key, if it is meant for this group. */
    Optional<String> advice(String plainKey) {
        return plainKey.startsWith(Spelling.plain(prefix))
                ? Optional.of(owner + "'s keys are " + prefix + "<name>. and one of " + endings)
                : Optional.empty();
    }

    private static String hyphensAnywhere(String words) {
        return Spelling.plain(words).replaceAll("\\w", "$0-?");
    }
}
