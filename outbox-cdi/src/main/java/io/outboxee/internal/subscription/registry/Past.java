package io.outboxee.internal.subscription.registry;

import java.util.List;

/**
 * What a subscription remembers beyond its registrations.
 *
 * @param formerTypes the patterns that its listeners once had, and none has now
 * @param rebuilds how often it has been held for a rebuild
 * @param queued how many events its latest backfill or rebuild has given it, whichever nodes did the work;
 *     or {@link #GIVEN_UP}
 */
public record Past(List<String> formerTypes, long rebuilds, long queued) {

    public static final long GIVEN_UP = -1;

    static final Past NONE = new Past(List.of(), 0, 0);
}
