package io.outboxee.internal.engine;

import org.jspecify.annotations.Nullable;

/**
 * What keeps an engine from working, if anything.
 *
 * @param error why the tables are not ready, or why claims or settlements fail
 * @param relayOutage why the broker counts as down
 */
public record EngineStatus(@Nullable String error, @Nullable String relayOutage) {}
