package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.outboxee.EventEnvelope;
import io.outboxee.PermanentFailure;
import io.outboxee.RetryLater;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.subscription.registry.Registration;
import io.outboxee.spi.SendResult;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Subscriptions come, go and trade listeners, and nothing is lost or overtaken. */
@OnOneTarget(andOn = Target.MYSQL57)
class SubscriptionChangeTest extends SubscriptionContract {
    private final Listener model = Listener.named("model");
    private final AtomicBoolean broken = new AtomicBoolean(true);

    @Test
    void theFirstNameTakesOverRowsInEveryState() {
        Listener sick = new Listener("sick", "*", event -> {
            if (broken.get() && event.eventId().equals("failed")) {
                throw new PermanentFailure("no good");
            }
            if (broken.get() && event.eventId().equals("retrying")) {
                throw new RetryLater(Duration.ofMinutes(10));
            }
        });
        TestNode old = node(model, sick);
        old.relay = new Relay(
                "default",
                "relayed",
                batch -> Collections.nCopies(
                        batch.size(), broken.get() ? SendResult.unavailable("down") : SendResult.accepted()));
        publish(
                event("failed", "a"),
                event("a2", "a"),
                event("retrying", "b"),
                event("b2", "b"),
                new NewRow("parked", "relayed", "d", "{}", Map.of(), "c", null, false),
                event("c2", "c"),
                new NewRow(
                        "delayed",
                        "t",
                        "d",
                        "{}",
                        Map.of(),
                        null,
                        clock.instant().plusSeconds(300),
                        false));
        old.drain();
        publish(event("fresh", "a"));
        Listener mail = Listener.named("mail").in("mail");

        TestNode named = node(model, sick, mail);
        named.relay = old.relay;
        pass(10, named, old);

        assertThat(mail.ids())
                .hasSize(7)
                .containsSubsequence("failed", "a2", "fresh")
                .containsSubsequence("retrying", "b2")
                .containsSubsequence("parked", "c2");
        assertThat(copies("event_id, subscription, status, attempts"))
                .containsExactly(
                        "failed default FAILED 1",
                        "a2 default PENDING 0",
                        "retrying default PENDING 0",
                        "b2 default PENDING 0",
                        "parked default PENDING 0",
                        "c2 default PENDING 0",
                        "fresh default PENDING 0");
        assertThat(copies("error_message").get(0)).contains("no good");
        assertThat(sick.ids()).containsExactlyInAnyOrder("failed", "retrying", "parked");

        broken.set(false);
        db.update("UPDATE firefly_eda_deliveries SET status = 'PENDING' WHERE status = 'FAILED'");
        clock.advance(Duration.ofMinutes(11));
        pass(5, named, old);

        assertThat(copies("event_id")).isEmpty();
        assertThat(model.ids()).hasSize(8).doesNotHaveDuplicates().containsSubsequence("failed", "a2", "fresh");
        assertThat(mail.ids()).hasSize(8).endsWith("delayed");
        assertThat(sick.ids()).hasSize(10).containsSubsequence("retrying", "retrying", "b2");
    }

    @Test
    void aFailedRowThatItsKeyHasPassedIsNotOvertakenInTheNewSubscription() {
        TestNode old = node(Listener.doing(event -> {
            throw new PermanentFailure("no good");
        }));
        old.blockOnFailure = false;
        publish(events("e", 3, "k"));
        old.drain();
        publish(event("e3", "k"));
        Listener mail = Listener.named("mail").in("mail");
        TestNode named = node(Listener.named("listener"), mail);
        named.blockOnFailure = false;

        pass(0, named);

        assertThat(mail.ids()).containsExactly("e0", "e1", "e2", "e3");
    }

    /** The other application registers, and an event commits, just before each statement of a claim in turn. */
    @Test
    void aRowCommittedAfterARegistrationIsNeverClaimedWithoutIt() {
        assumeTrue(overlapsTransactions());
        for (int moment = 1; ; moment++) {
            db.update("DELETE FROM firefly_eda_subscriptions");
            Listener billing = Listener.named("billing");
            TestNode other = application("billing", billing);
            TestNode node = node(model);
            AtomicInteger left = new AtomicInteger(-1);
            String id = "e" + moment;
            node.dataSource = Connections.watched(db.pool, sql -> {
                if (left.decrementAndGet() == 0) {
                    other.poke();
                    publish(event(id, "k"));
                }
            });
            publish(event("before" + moment, "k"));
            node.drain();
            left.set(moment);

            node.drain();
            if (left.get() > 0) {
                assertThat(moment).isGreaterThan(3);
                return;
            }
            pass(0, node, other, node);

            assertThat(billing.ids()).containsExactly(id);
            assertThat(model.ids()).endsWith(id);
        }
    }

    @Test
    void anApplicationThatIsStoredAsWantingEverythingLosesNothing() throws SQLException {
        Listener mail = new Listener("mail", "thing.happened", event -> {});
        publish(event("before"));
        node(model, mail).drain();
        db.update(
                "UPDATE firefly_eda_subscriptions SET listeners = ?",
                "[{\"id\":\"*\",\"types\":[\"*\"],\"registered\":\"2026-10-12T09:00:00Z\",\"seen\":\"2026-10-12T09:00:00Z\"}]");
        TestNode billing = application("billing", Listener.named("billing")).drain();
        publish(new NewRow("e0", "thing.happened", "d", "{}", Map.of(), "k", null, true), event("e1", "k"));
        pass(30, billing);
        subscriptions().setPaused("default", true);

        // It comes back with a listener moved, and its backlog must still go first.
        TestNode back = node(model, mail.in("mail")).drain();
        publish(event("e2", "k"));
        back.drain();
        subscriptions().setPaused("default", false);
        pass(30, back);

        assertThat(mail.ids()).containsExactly("before", "e0", "e1", "e2");
        assertThat(model.ids()).isEqualTo(mail.ids());
        assertThat(subscribersOf("default")).containsExactly("model");
    }

    @ParameterizedTest
    @CsvSource({"mail, default", "default, mail", "mail, letters"})
    void aListenerMovesWithABacklogAndKeepsItsOrder(String from, String to) throws SQLException {
        Listener mail = failingWhile(broken, "send receipt_%[é\"");
        TestNode old = node(model, Listener.named("audit").in("audit"), mail.in(from));
        old.maxAttempts = 100;
        old.backoff = Duration.ofSeconds(5);
        publish(events("e", 3, "k"));
        pass(5, old);
        TestNode moved = node(model, Listener.named("audit").in("audit"), mail.in(to));
        moved.maxAttempts = 100;
        moved.backoff = old.backoff;
        moved.drain();
        publish(event("e3", "k"));
        pass(5, moved, old);
        publish(event("e4", "k"));
        pass(30, moved);
        assertThat(mail.ids()).containsOnly("e0");

        broken.set(false);
        clock.advance(Duration.ofMinutes(5));
        pass(30, moved);
        publish(event("e5", "k"));
        moved.drain();

        assertThat(firstDeliveries(mail)).isEqualTo(ids(events("e", 6, "k")));
        assertThat(mail.calls).last().extracting(EventEnvelope::subscription).isEqualTo(to);
        assertThat(model.ids()).isEqualTo(ids(events("e", 6, "k")));
        assertThat(subscribersOf(from)).doesNotContain(mail.id());
    }

    @Test
    void whenTheLastNameGoesNothingIsCopiedAnyMore() throws SQLException {
        Listener mail = Listener.named("mail");
        node(model, mail.in("mail")).drain();
        List<String> statements = new ArrayList<>();
        TestNode plain = node(model, mail);
        plain.dataSource = Connections.watched(db.pool, statements::add);
        subscriptions().setPaused("default", true);
        clock.advance(Duration.ofSeconds(1));
        plain.drain();
        publish(event("e0", "k"));
        pass(40, plain);
        subscriptions().setPaused("default", false);

        publish(event("e1", "k"));
        plain.engine.wake();
        plain.runTasks();
        plain.drain();
        pass(10, plain);
        assertThat(subscribersOf("mail")).isEmpty();
        statements.clear();
        publish(event("e2", "k"));
        plain.drain();

        assertThat(mail.ids()).containsExactly("e0", "e1", "e2");
        assertThat(statements).noneMatch(sql -> sql.startsWith("INSERT"));
    }

    @Test
    void aRenamedListenerGetsTheBacklogOfItsOldName() throws SQLException {
        TestNode old = node(model, Listener.named("old-name").in("mail")).drain();
        subscriptions().setPaused("mail", true);
        publish(events("e", 2, "k"));
        old.drain();
        subscriptions().setPaused("mail", false);
        Listener renamed = Listener.named("new-name").in("mail");

        TestNode next = node(model, renamed).drain();
        publish(event("e2", "k"));
        pass(40, next);

        assertThat(renamed.ids()).containsExactly("e0", "e1", "e2");
    }

    @Test
    void aRowThatNoRegistrationSatisfiesWaitsWithItsKeyAndInheritsNoWait() {
        Listener mail = Listener.named("mail").in("mail");
        TestNode old = node(model, mail);
        publish(
                new NewRow("new", "new.type", "d", "{}", Map.of(), "k", null, true),
                event("behind", "k"),
                event("other"));
        pass(5, old);
        assertThat(mail.ids()).containsExactly("other");
        assertThat(db.count("status = 'PENDING'")).isEqualTo(2);

        Listener added = new Listener("added", "new.type", event -> {}).in("added");
        pass(5, node(model, mail, added));

        assertThat(added.ids()).containsExactly("new");
        assertThat(mail.ids()).containsExactly("other", "new", "behind");
        assertThat(model.ids()).isEqualTo(mail.ids());
    }

    @Test
    void anOldNodeLeavesACopyForAListenerThatHasJustRegistered() {
        Listener mail = Listener.named("mail").in("mail");
        Listener added = Listener.named("added").in("mail");
        TestNode old = node(model, mail).drain();
        TestNode upgraded = node(model, mail, added).drain();
        publish(event("e"));

        // With no poll since the registration.
        old.engine.wake();
        old.runTasks();
        pass(5, upgraded);

        assertThat(added.ids()).containsExactly("e");
    }

    @Test
    void aFailureOfAListenerThatIsGoneBlocksOnlyTheDefaultSubscription() {
        publish(events("e", 2, "k"));
        node(model, failingWhile(broken, "removed")).drain();
        Listener mail = Listener.named("mail").in("mail");

        pass(5, node(model, mail));

        assertThat(mail.ids()).containsExactly("e0", "e1");
        assertThat(copies("event_id, subscription, status")).containsExactly("e0 default FAILED", "e1 default PENDING");
    }

    @Test
    void aCopyThatARenamedListenerHadPutOffGoesToItsNewName() {
        publish(event("e"));
        node(
                        model,
                        new Listener("old-name", "*", event -> {
                                    throw new RetryLater(Duration.ofSeconds(1));
                                })
                                .in("mail"))
                .drain();
        Listener renamed = Listener.named("new-name").in("mail");

        pass(30, node(model, renamed));

        assertThat(renamed.ids()).containsExactly("e");
    }

    private List<String> subscribersOf(String name) throws SQLException {
        return subscriptions().survey().registry().find(name).stream()
                .flatMap(state -> state.registrations().stream())
                .map(Registration::subscriber)
                .toList();
    }
}
