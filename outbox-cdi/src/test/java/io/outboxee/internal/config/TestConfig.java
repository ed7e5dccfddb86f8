package io.outboxee.internal.config;

import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Properties;

/** Config from the lines of a properties file, through a real MicroProfile Config. */
public final class TestConfig {

    private TestConfig() {}

    public static OutboxConfig of(String... lines) {
        return OutboxConfig.read(settings(Map.of(), lines));
    }

    public static Settings settings(Map<String, String> environment, String... lines) {
        Properties file = new Properties();
        try {
            file.load(new StringReader(String.join("\r\n", lines)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Settings(new SmallRyeConfigBuilder()
                .addDefaultInterceptors()
                .withSources(new PropertiesConfigSource(file, "file"), new EnvConfigSource(environment, 300))
                .build());
    }
}
