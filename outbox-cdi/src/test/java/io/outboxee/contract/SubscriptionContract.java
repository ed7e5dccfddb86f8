package io.outboxee.contract;

import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.subscription.Backfills;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** A test of subscriptions.  */
abstract class SubscriptionContract extends AdminContract {

    /** The application with this {@code default-subscription}. */
    TestNode application(String name, Listener listener) {
        TestNode node = node(listener.in(name));
        node.defaultSubscription = name;
        return node;
    }

    SubscriptionStore subscriptions() {
        return node().store().subscriptions();
    }

    Backfills backfills() {
        return new Backfills(node().store());
    }

    /** Lets time pass in steps of a heartbeat, with these nodes at work. */
    void pass(int seconds, TestNode... nodes) {
        for (int passed = 0; passed <= seconds; passed += 5) {
            clock.advance(Duration.ofSeconds(passed == 0 ? 0 : 5));
            for (int round = 0; round < 2; round++) {
                Stream.of(nodes).forEach(TestNode::drain);
            }
        }
    }

    /** Columns of the copies, as text, oldest first. */
    List<String> copies(String columns) {
        return db.rows("SELECT " + columns + " FROM firefly_eda_deliveries ORDER BY outbox_id, subscription").stream()
                .map(row -> String.join(" ", row))
                .toList();
    }

    static Listener failingWhile(AtomicBoolean broken, String id) {
        return new Listener(id, "*", event -> {
            if (broken.get()) {
                throw new IllegalStateException("no good");
            }
        });
    }

    /** Each event once, where it was first delivered. */
    static List<String> firstDeliveries(Listener listener) {
        return listener.ids().stream().distinct().toList();
    }
}
