package io.outboxee.internal.telemetry;

import io.outboxee.internal.admin.InboundStatus;
import io.outboxee.internal.admin.StoreStatus;
import io.outboxee.internal.consume.EngineObserver;
import io.outboxee.internal.consume.listener.Tracing;
import io.outboxee.spi.Downstream;
import java.util.List;
import java.util.function.Supplier;

/** Puts spans and metrics around the outbox's parts. With telemetry off, each part comes back as it is. */
public interface Telemetry extends Tracing {

    Telemetry OFF = new Telemetry() {};

    default Downstream around(Downstream downstream) {
        return downstream;
    }

    default EngineObserver around(EngineObserver observer) {
        return observer;
    }

    /** Feeds the gauges from these readings, until the result is run. */
    default Runnable watch(Supplier<List<StoreStatus>> statuses) {
        return () -> {};
    }

    /** The same for the inbound sources. */
    default Runnable watchInbound(Supplier<List<InboundStatus>> sources) {
        return () -> {};
    }
}
