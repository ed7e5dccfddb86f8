package io.outboxee.internal.store.admin;

import io.outboxee.OutboxFilter;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.subscription.registry.Registry;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which rows a search is after. The filter's ids are left to an {@link IdSpan}.
 *
 * @param cause if given, the id of the group or the variant that a row's error must belong to
 * @param derived rows of LaraFly's whose derived event id is the filter's
 * @param registry tells which subscription each queue of copies belongs to
 */
public record Selection(OutboxFilter filter, @Nullable String cause, List<Long> derived, Registry registry) {

    public Optional<Status> status() {
        return filter.status().map(status -> Status.valueOf(status.name()));
    }

    /** Whether the copies in this queue belong to the filter's subscription, or the filter names none. */
    public boolean covers(String queue) {
        return filter.subscription().map(registry.subscriptionOf(queue)::equals).orElse(true);
    }
}
