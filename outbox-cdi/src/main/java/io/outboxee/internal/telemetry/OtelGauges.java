package io.outboxee.internal.telemetry;

import static io.outboxee.internal.telemetry.OtelMetrics.EVENTS;

import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.BatchCallback;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.ObservableLongMeasurement;
import io.opentelemetry.api.metrics.ObservableMeasurement;
import io.outboxee.internal.admin.InboundStatus;
import io.outboxee.internal.admin.StoreStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The instruments that are read when metrics are exported. One callback feeds them all, as it may wait for a database. */
final class OtelGauges {

    private static final AttributeKey<String> SOURCE = AttributeKey.stringKey("firefly.eda.inbound");
    private static final AttributeKey<String> OUTCOME = AttributeKey.stringKey("firefly.eda.outcome");

    private final Meter meter;
    private final List<ObservableMeasurement> instruments = new ArrayList<>();

    OtelGauges(Meter meter) {
        this.meter = meter;
    }

    Runnable watchTables(Supplier<List<StoreStatus>> statuses) {
        var pending = gauge("firefly.eda.outbox.backlog", EVENTS, "PENDING rows");
        var stuck = gauge("firefly.eda.outbox.backlog.failed", EVENTS, "FAILED rows");
        var age = gauge("firefly.eda.outbox.oldest_due.age", "s", "Age of the oldest due row");
        var outage = gauge("firefly.eda.outbox.relay.outage", "", "1 while the broker is down");
        var stalled = gauge("firefly.eda.outbox.stalled", "", "1 while due work does not move");
        var copied = add(meter.gaugeBuilder("firefly.eda.outbox.copied.ratio")
                .setUnit("1")
                .setDescription("The share of the rows published by this node that needed a copy")
                .buildObserver());
        Consumer<StoreStatus.Up> subscriptions = subscriptionGauges();
        return watch(statuses, status -> {
            Attributes table = Attributes.of(OtelAttributes.CONNECTION, status.connection());
            stalled.record(status.stall() == null ? 0 : 1, table);
            // A table that cannot be read leaves a gap, where a zero would look like health.
            if (status instanceof StoreStatus.Up up) {
                pending.record(up.backlog().pending(), table);
                stuck.record(up.backlog().failed(), table);
                age.record(up.backlog().oldestPendingSeconds(), table);
                outage.record(up.relayOutage() == null ? 0 : 1, table);
                copied.record(up.copiedShare(), table);
                subscriptions.accept(up);
            }
        });
    }

    // Under names of their own, as an alert that sums the outbox's gauges would otherwise count twice.
    private Consumer<StoreStatus.Up> subscriptionGauges() {
        var pending = gauge("firefly.eda.subscription.backlog", EVENTS, "PENDING deliveries");
        var stuck = gauge("firefly.eda.subscription.backlog.failed", EVENTS, "FAILED deliveries");
        var age = gauge("firefly.eda.subscription.oldest_due.age", "s", "Age of the oldest one");
        var paused = gauge("firefly.eda.subscription.paused", "", "1 while it is paused");
        var stalled = gauge("firefly.eda.subscription.stalled", "", "1 while it does not move");
        return up -> up.subscriptions().forEach(each -> {
            Attributes which =
                    Attributes.of(OtelAttributes.CONNECTION, up.connection(), OtelAttributes.SUBSCRIPTION, each.name());
            pending.record(each.pending(), which);
            stuck.record(each.failed(), which);
            age.record(each.oldestPending().toSeconds(), which);
            paused.record(each.paused() ? 1 : 0, which);
            stalled.record(up.stalls().containsKey(each.name()) ? 1 : 0, which);
        });
    }

    Runnable watchSources(Supplier<List<InboundStatus>> sources) {
        var down = gauge("firefly.eda.inbound.down", "", "1 while the source is out of reach");
        var stalled = gauge("firefly.eda.inbound.stalled", "", "1 while messages cannot be stored");
        var messages = add(meter.counterBuilder("firefly.eda.inbound.messages")
                .setUnit(EVENTS)
                .setDescription("Messages taken from a broker")
                .buildObserver());
        return watch(sources, source -> {
            String name = source.name();
            down.record(source.state() == InboundStatus.State.DOWN ? 1 : 0, Attributes.of(SOURCE, name));
            stalled.record(source.state() == InboundStatus.State.STALLED ? 1 : 0, Attributes.of(SOURCE, name));
            messages.record(source.stored(), Attributes.of(SOURCE, name, OUTCOME, "stored"));
            messages.record(source.duplicates(), Attributes.of(SOURCE, name, OUTCOME, "duplicate"));
            messages.record(source.unreadable(), Attributes.of(SOURCE, name, OUTCOME, "unreadable"));
            messages.record(source.ambiguous(), Attributes.of(SOURCE, name, OUTCOME, "ambiguous"));
            messages.record(source.tombstones(), Attributes.of(SOURCE, name, OUTCOME, "tombstone"));
        });
    }

    private <T> Runnable watch(Supplier<List<T>> readings, Consumer<T> feed) {
        BatchCallback watching = meter.batchCallback(
                () -> readings.get().forEach(feed),
                instruments.get(0),
                instruments.stream().skip(1).toArray(ObservableMeasurement[]::new));
        return watching::close;
    }

    private ObservableLongMeasurement gauge(String name, String unit, String description) {
        return add(meter.gaugeBuilder(name)
                .setUnit(unit)
                .setDescription(description)
                .ofLongs()
                .buildObserver());
    }

    private <T extends ObservableMeasurement> T add(T instrument) {
        instruments.add(instrument);
        return instrument;
    }
}
