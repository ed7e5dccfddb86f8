package io.outboxee.contract;

import io.outboxee.OutboxAdmin;
import io.outboxee.OutboxFilter;
import io.outboxee.OutboxRow;
import io.outboxee.Subscriptions;
import io.outboxee.internal.admin.Eraser;
import io.outboxee.internal.admin.Finder;
import io.outboxee.internal.admin.Repairer;
import io.outboxee.internal.admin.StoreAdmin;
import io.outboxee.internal.admin.SubscriptionAdmin;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.internal.payload.PayloadCodec;
import io.outboxee.internal.payload.PayloadReader;
import io.outboxee.internal.payload.PersonalData;
import io.outboxee.internal.payload.Upcasts;
import io.outboxee.internal.store.admin.SearchableStore;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/** A test of what operators do. */
abstract class AdminContract extends Contract {

    StoreAdmin admin() {
        return admin(node().store(), clock);
    }

    static Subscriptions subscriptionsOf(TestNode node, Subscriber... its) {
        return subscriptionsOf(node, connection -> subscriptionsOf(node, its), its);
    }

    static Subscriptions subscriptionsOf(
            TestNode node, Function<String, Subscriptions> byConnection, Subscriber... its) {
        return new SubscriptionAdmin(
                node.ownStore == null ? node.store() : node.ownStore,
                new SubscriptionAdmin.Node(node.engine, List.of(its), node.engine::wakeAll, (eventId, key) -> false),
                node.clock,
                byConnection);
    }

    static StoreAdmin admin(SearchableStore store, Clock clock) {
        return admin(store, clock, name -> true);
    }

    static StoreAdmin admin(SearchableStore store, Clock clock, Predicate<String> blocksOnFailure) {
        return admin(store, clock, blocksOnFailure, () -> {});
    }

    static StoreAdmin admin(SearchableStore store, Clock clock, Predicate<String> blocksOnFailure, Runnable wake) {
        return new StoreAdmin(
                store,
                List.of(store),
                new Finder(store, PayloadCodec.standard()::read),
                new Repairer(store, blocksOnFailure, wake),
                new Eraser(List.of(store), personalData()),
                clock,
                connection -> admin(store, clock, blocksOnFailure));
    }

    private static PersonalData personalData() {
        PayloadCodec codec = PayloadCodec.standard();
        PersonalData personal =
                new PersonalData(codec, new PayloadReader(codec, new Upcasts(List.of()), Map.of()), List.of());
        personal.add(List.of(ErasureTest.Moved.class));
        return personal;
    }

    long id(String eventId) {
        return Long.parseLong(row(eventId, "id").get(0));
    }

    /** The event ids of the matches, newest first. */
    List<String> found(OutboxFilter filter) {
        return admin().find(filter, OutboxAdmin.MAX_PAGE_SIZE).stream()
                .map(OutboxRow::eventId)
                .toList();
    }

    void fail(String eventIdPattern, String error) {
        db.update(
                "UPDATE firefly_eda_outbox SET status = 'FAILED', attempts = 3, error_message = ? WHERE event_id LIKE ?",
                error,
                eventIdPattern);
    }
}
