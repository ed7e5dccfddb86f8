package io.outboxee.internal.telemetry;

import io.outboxee.internal.config.Key;
import io.outboxee.internal.config.Setting;
import io.outboxee.internal.config.Settings;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.lang.System.Logger.Level;

/** Decides once whether there is telemetry. It names no class of OpenTelemetry, so it loads on any server. */
@Dependent
public class TelemetryProducer {

    private static final System.Logger LOG = System.getLogger(TelemetryProducer.class.getName());
    private static final String SWITCH = "otel.sdk.disabled";

    @Produces
    @Singleton
    Telemetry telemetry(Settings settings, Instance<Object> beans) {
        boolean tracePublishing =
                settings.get(Key.TRACE_PUBLISHING).map(Setting::flag).orElse(true);
        // A server's disabled SDK may still make up trace ids, which would end up in every row.
        if (settings.get(SWITCH)
                .filter(set -> set.text().equalsIgnoreCase("false"))
                .isEmpty()) {
            return Telemetry.OFF;
        }
        try {
            Instance<?> provided = beans.select(Class.forName("io.opentelemetry.api.OpenTelemetry"));
            if (!provided.isUnsatisfied()) {
                return OtelTelemetry.on(provided.get(), tracePublishing);
            }
        } catch (ClassNotFoundException absent) {
            LOG.log(Level.DEBUG, "No OpenTelemetry API", absent);
        }
        LOG.log(Level.INFO, SWITCH + " is false, but this server offers no MicroProfile Telemetry");
        return Telemetry.OFF;
    }
}
