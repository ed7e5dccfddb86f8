package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.row.NewRow;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@OnOneTarget
class RollingDeploymentTest extends Contract {

    private static final NewRow NEW_TYPE = new NewRow("e", "new.type", "d", "{}", Map.of(), null, null, true);

    @Test
    void anOldNodeLeavesANewTypeToTheNewNodeDespiteItsWildcard() {
        Listener audit = Listener.named("audit");
        Listener added = new Listener("added", "new.type", event -> {});
        TestNode old = node(audit);
        publish(NEW_TYPE);

        for (int i = 0; i < 5; i++) {
            old.drain();
            clock.advance(Duration.ofSeconds(1));
        }
        assertThat(row("e", "status")).containsExactly("PENDING");
        node(audit, added).drain();

        assertThat(added.ids()).containsExactly("e");
        assertThat(audit.ids()).containsExactly("e");
        assertThat(row("e", "status, attempts, error_message")).containsExactly("PUBLISHED", "0", null);
    }

    @Test
    void failsARowAfterAnHourWithoutItsListener() {
        TestNode old = node(Listener.named("audit"));
        publish(NEW_TYPE);

        old.drain();
        clock.advance(Duration.ofMinutes(59));
        old.drain();
        assertThat(row("e", "status")).containsExactly("PENDING");
        clock.advance(Duration.ofMinutes(1));
        old.drain();

        assertThat(row("e", "status, attempts")).containsExactly("FAILED", "0");
        assertThat(row("e", "error_message").get(0)).contains("a listener for \"new.type\"");
        assertThat(old.failures).hasSize(1);
    }

    @Test
    void aRetryWaitsForANodeThatHasTheListenerWhichFailed() {
        Listener audit = Listener.named("audit");
        TestNode without = node(audit).drain();
        TestNode withListener = node(audit, Listener.failingOn("e"));
        withListener.backoff = Duration.ofSeconds(5);
        publish(event("e"));
        withListener.drain();

        without.run(Duration.ofMinutes(1), clock);
        assertThat(db.rows("SELECT status, attempts FROM firefly_eda_deliveries"))
                .containsExactly(List.of("PENDING", "2"));

        Listener mended = Listener.named("listener");
        node(audit, mended).run(Duration.ofSeconds(1), clock);
        assertThat(mended.calls).extracting(EventEnvelope::attempt).containsExactly(3);
        assertThat(audit.ids()).containsExactly("e");
    }

    @Test
    void leavesANoteFromALaterReleaseAloneAndGetsPastADamagedOne() {
        Listener listener = Listener.named("listener");
        publish(event("later"), event("damaged"));
        db.update("UPDATE firefly_eda_outbox SET delivery = '{\"v\":2,\"done\":7}' WHERE event_id = 'later'");
        db.update("UPDATE firefly_eda_outbox SET delivery = '{\"v\":1,\"done\":7}' WHERE event_id = 'damaged'");

        node(listener).drain();

        assertThat(listener.ids()).containsExactly("damaged");
        assertThat(row("later", "status, delivery")).containsExactly("PENDING", "{\"v\":2,\"done\":7}");
    }
}
