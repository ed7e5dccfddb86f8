package io.outboxee.benchmark.rig;

import java.time.Duration;
import java.util.Locale;

/** Shows progress, with the time since the start. */
public final class Console {

    private static final long START = System.nanoTime();

    private Console() {}

    public static void say(String format, Object... arguments) {
        Duration time = Duration.ofNanos(System.nanoTime() - START);
        System.out.printf(
                Locale.ROOT,
                "[%2d:%02d] %s%n",
                time.toMinutes(),
                time.toSecondsPart(),
                String.format(Locale.ROOT, format, arguments));
    }
}
