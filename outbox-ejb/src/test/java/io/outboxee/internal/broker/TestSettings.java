package io.outboxee.internal.broker;

import io.outboxee.internal.config.RelayConfig.Format;
import io.outboxee.internal.config.Settings;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** An adapter's settings, through a real MicroProfile Config. */
public final class TestSettings {

    public static final Duration LEASE = Duration.ofSeconds(24);

    private TestSettings() {}

    public static BrokerSettings of(Map<String, String> keys) {
        return of(keys, Format.LARAFLY, LEASE);
    }

    public static BrokerSettings of(Map<String, String> keys, Format format, Duration lease) {
        return of(config(keys, Map.of()), format, lease);
    }

    public static BrokerSettings of(Settings config, Format format, Duration lease) {
        return new BrokerSettings(config, new MessageBodies(format, Clock.systemUTC()), lease, Thread::new);
    }

    public static Settings config(Map<String, String> file, Map<String, String> environment) {
        return new Settings(new SmallRyeConfigBuilder()
                .addDefaultInterceptors()
                .withSources(new PropertiesConfigSource(file, "file", 100), new EnvConfigSource(environment, 300))
                .build());
    }

    public static Map<String, String> with(Map<String, String> keys, String key, String value) {
        Map<String, String> more = new HashMap<>(keys);
        more.put(key, value);
        return more;
    }
}
