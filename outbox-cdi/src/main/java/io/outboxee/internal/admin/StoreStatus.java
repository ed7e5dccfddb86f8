package io.outboxee.internal.admin;

import io.outboxee.SubscriptionInfo;
import io.outboxee.internal.store.Backlog;
import io.outboxee.internal.store.StoreDescription;
import io.outboxee.internal.subscription.registry.Registry;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The state of one data source's outbox, a moment ago. */
public sealed interface StoreStatus {

    /** The data source's JNDI name. */
    String connection();

    /** Why it is down or busy or, if it is up, why this node's claims or settlements fail. */
    @Nullable
    String error();

    /** Why due work has not moved on this node, and since when. */
    @Nullable
    String stall();

    /**
     * Events can be written, whether or not they are being delivered.
     *
     * @param backlog of the outbox and all subscriptions together
     * @param copiedShare of the outbox rows that this node has published, the share that needed a copy
     * @param stalls by subscription
     * @param defects what an administrator must mend about the tables
     */
    record Up(
            String connection,
            StoreDescription store,
            Backlog backlog,
            double copiedShare,
            List<SubscriptionInfo> subscriptions,
            Registry registry,
            Map<String, String> stalls,
            @Nullable String defects,
            @Nullable String relayOutage,
            @Nullable String error,
            @Nullable String stall)
            implements StoreStatus {}

    /** The database answers, but a lock or a pool with no free connection keeps the tables from being counted. */
    record Busy(String connection, String error, @Nullable String stall) implements StoreStatus {}

    /** The tables are not ready or are gone, or the database does not answer. */
    record Down(String connection, String error, @Nullable String stall) implements StoreStatus {}
}
