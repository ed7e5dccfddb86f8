package io.outboxee.internal.ejb;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells two applications on one table apart, and takes two versions of one for the same. */
final class ApplicationName {
    /** Such as {@code -1.4.0-SNAPSHOT}, Payara's {@code :1.4} or {@code ##2}. */
    private static final Pattern VERSION = Pattern.compile("(?:[:#].*|[-_.]v?\\d.*)$");

    /** Containers deploy every application under one of these. */
    private static final Set<String> GENERIC = Set.of("root", "app", "application", "");

    private ApplicationName() {}

    /** A name that says nothing is followed by what the listeners' ids have in common, which is usually their package. */
    static String of(String deployedAs, List<String> listenerIds) {
        String name = VERSION.matcher(deployedAs.strip().replaceFirst("\\.[we]ar$", ""))
                .replaceFirst("");
        if (!GENERIC.contains(name.toLowerCase(Locale.ROOT)) || listenerIds.isEmpty()) {
            return name;
        }
        String common = Collections.min(listenerIds);
        while (!common.isEmpty() && !isPackageOfAll(common, listenerIds)) {
            common = common.substring(0, Math.max(0, common.lastIndexOf('.')));
        }
        return (name + " " + common).strip();
    }

    private static boolean isPackageOfAll(String prefix, List<String> ids) {
        return ids.stream().allMatch(id -> id.startsWith(prefix + "."));
    }
}
