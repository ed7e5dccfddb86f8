package io.outboxee.internal.row;

import java.lang.management.ManagementFactory;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** How operators know a node: as {@code pid@host}. A lease's token begins with it, so a row says who holds it. */
public final class NodeName {

    // With the rest of a token, it fits claimed_by.
    private static final int MAX_LENGTH = 60;

    public static final String OWN = fitted(ManagementFactory.getRuntimeMXBean().getName());

    private NodeName() {}

    /** The name and a random part, as several outboxes may run in a process, and processes share names over time. */
    public static String unique() {
        return OWN + ":" + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
    }

    /** Null if the token names no host, as those of release 0.1.0 and LaraFly do not. */
    public static @Nullable String in(@Nullable String token) {
        return token != null && token.matches("\\d+@[^:]+:.*") ? token.substring(0, token.indexOf(':')) : null;
    }

    private static String fitted(String name) {
        return name.substring(0, Math.min(name.length(), MAX_LENGTH)).replaceAll("[^\\w@.-]", "-");
    }
}
