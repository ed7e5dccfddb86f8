package io.outboxee.internal.config;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Compares the JNDI names of data sources. WildFly binds as {@code java:/x} what every server finds as {@code x}. */
public final class JndiNames {

    public static final String DEFAULT_DATA_SOURCE = "java:comp/DefaultDataSource";

    private static final String ROOT = "java:/";

    private JndiNames() {}

    public static boolean same(String one, String other) {
        return plain(one).equals(plain(other));
    }

    /** The first spelling of each, in their order. */
    public static List<String> distinct(List<String> names) {
        Map<String, String> first = new LinkedHashMap<>();
        names.forEach(name -> first.putIfAbsent(plain(name), name));
        return List.copyOf(first.values());
    }

    private static String plain(String name) {
        return name.startsWith(ROOT) ? name.substring(ROOT.length()) : name;
    }
}
