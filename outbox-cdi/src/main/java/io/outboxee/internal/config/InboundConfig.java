package io.outboxee.internal.config;

import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.ColumnText;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The keys under one {@code firefly.eda.inbound.<name>.}. The broker's adapter checks the provider and the source.
 *
 * @param subscriber what the inbox knows it by, however the name is spelt
 * @param eventType for messages that name none
 * @param idHeader the header in which the sender gives an event's id
 * @param typeHeader the same for its type
 * @param connection the JNDI name
 */
public record InboundConfig(
        String name,
        String subscriber,
        Setting provider,
        Setting source,
        InboundFormat format,
        @Nullable String eventType,
        @Nullable String idHeader,
        @Nullable String typeHeader,
        @Nullable String group,
        String connection,
        int maxPayloadBytes) {

    private static final String PREFIX = Key.PREFIX + "inbound.";
    private static final int LONGEST_NAME = 63;
    private static final int LONGEST_TYPE = 255;
    static final KeyGroup KEYS = new KeyGroup(
            "An inbound source",
            PREFIX,
            List.of("provider", "source", "format", "event-type", "id-header", "type-header", "group", "connection"));

    /** All of them, by name. Throws {@link ConfigException} at the first bad value. */
    public static List<InboundConfig> read(Settings settings, OutboxConfig outbox) {
        return KEYS.names(settings).stream()
                .map(name -> read(name, settings, outbox))
                .toList();
    }

    private static InboundConfig read(String name, Settings settings, OutboxConfig outbox) {
        String prefix = PREFIX + name + ".";
        if (name.length() > LONGEST_NAME) {
            throw new ConfigException(
                    "The name in " + LogText.quote(prefix + "*") + " has more than " + LONGEST_NAME + " characters");
        }
        Setting provider = required(settings, prefix + "provider", "kafka, rabbitmq, jms or artemis");
        if (outbox.provider() == Provider.MEMORY) {
            throw provider.mustBe("unset while " + Key.PROVIDER + " is memory, where a crash would lose messages that"
                    + " the broker counts as received. Set the provider to database or postgres");
        }
        InboundFormat format = settings.get(prefix + "format")
                .map(set -> set.choice(InboundFormat.class))
                .orElse(InboundFormat.LARAFLY);
        boolean debezium = format == InboundFormat.DEBEZIUM;
        // The outboxes of one schema share an inbox.
        String table = outbox.store().table().name().toLowerCase(Locale.ROOT);
        return new InboundConfig(
                name,
                PREFIX + Spelling.plain(name) + (table.equals(TableName.DEFAULT.name()) ? "" : "@" + table),
                provider,
                required(settings, prefix + "source", "the topics or the queue to receive from"),
                format,
                settings.get(prefix + "event-type")
                        .map(set -> set.parse(type -> ColumnText.name("it", type, LONGEST_TYPE)))
                        .orElse(null),
                settings.get(prefix + "id-header").map(Setting::text).orElse(debezium ? "id" : null),
                settings.get(prefix + "type-header").map(Setting::text).orElse(debezium ? "eventType" : null),
                settings.get(prefix + "group").map(Setting::text).orElse(null),
                settings.get(prefix + "connection")
                        .map(set -> set.parse(outbox::connection))
                        .orElseGet(() -> outbox.connection("")),
                outbox.maxPayloadBytes());
    }

    /** The full name of one of its keys, for a message. */
    public String key(String last) {
        return PREFIX + name + "." + last;
    }

    private static Setting required(Settings settings, String key, String what) {
        return settings.get(key).orElseThrow(() -> new ConfigException(key + " is missing: set it to " + what));
    }
}
