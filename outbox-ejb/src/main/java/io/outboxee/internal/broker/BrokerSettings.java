package io.outboxee.internal.broker;

import io.outboxee.internal.config.Key;
import io.outboxee.internal.config.Setting;
import io.outboxee.internal.config.Settings;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;

/** What an adapter is built from. It reads its own keys, once, in its constructor. */
public record BrokerSettings(Settings keys, MessageBodies bodies, Duration lease, ThreadFactory threads) {

    private static final long LONGEST_SEND_MILLIS = 20_000;

    /** The limit for one whole batch. */
    public int sendMillis() {
        return (int) Math.min(LONGEST_SEND_MILLIS, lease.toMillis() / 2);
    }

    /** The limit for one step of a send, such as connecting. */
    public int stepMillis() {
        return sendMillis() / 4;
    }

    public Optional<String> text(Key key) {
        return keys.get(key).map(Setting::text);
    }
}
