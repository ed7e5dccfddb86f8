package io.outboxee.internal.config;

import java.util.Locale;

/** Where events wait between their commit and their delivery. */
public enum Provider {
    MEMORY,
    DATABASE,
    /** {@link #DATABASE}, with NOTIFY and LISTEN to wake other nodes. */
    POSTGRES;

    /** As written in config and health. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
