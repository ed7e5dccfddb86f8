package io.outboxee.internal.config;

import io.outboxee.internal.row.TypePatterns;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code relay.} keys.
 *
 * @param downstream a broker's, class's or bean's name, in the user's letter case; null if nothing is relayed
 * @param subscription blank for one of its own
 */
public record RelayConfig(@Nullable String downstream, TypePatterns events, Format format, String subscription) {

    /** What a message's body holds. */
    public enum Format {
        LARAFLY,
        CLOUDEVENTS,
        PAYLOAD
    }

    static RelayConfig read(Settings settings, Provider provider) {
        Setting downstream = settings.get(Key.RELAY_DOWNSTREAM).orElse(null);
        if (downstream != null && provider == Provider.MEMORY) {
            throw downstream.mustBe("unset while " + Key.PROVIDER
                    + " is memory, which has no relay. Set the provider to database or postgres");
        }
        return new RelayConfig(
                downstream == null ? null : downstream.text(),
                settings.get(Key.RELAY_EVENTS).map(RelayConfig::patterns).orElse(TypePatterns.of(List.of("*"))),
                settings.choice(Key.RELAY_FORMAT, Format.LARAFLY),
                settings.get(Key.RELAY_SUBSCRIPTION)
                        .map(s -> s.parse(SubscriptionName::checked))
                        .orElse(""));
    }

    private static TypePatterns patterns(Setting setting) {
        if (setting.list().isEmpty()) {
            throw setting.mustBe("one or more patterns, such as order.*, between commas");
        }
        return setting.parse(unused -> TypePatterns.typed(setting.list()));
    }
}
