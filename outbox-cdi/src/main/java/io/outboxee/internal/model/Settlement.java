package io.outboxee.internal.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The end of one row's lease, and the copies that are made of the row in the same transaction. */
public record Settlement(long id, @Nullable String key, String token, Change change, List<Copy> copies) {}
