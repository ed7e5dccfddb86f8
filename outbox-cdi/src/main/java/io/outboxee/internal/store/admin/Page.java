package io.outboxee.internal.store.admin;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one step of a walk through the ids found.
 *
 * @param rest the ids that remain to be walked; null at the end
 */
public record Page<T>(List<T> found, @Nullable IdSpan rest) {}
