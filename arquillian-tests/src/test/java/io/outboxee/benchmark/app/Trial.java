package io.outboxee.benchmark.app;

import java.time.Duration;

/**
 * One use of a feature.
 *
 * @param first the number of its first event
 * @param positions how many each event has, at about 60 bytes each
 * @param name of a subscription or a destination
 */
public record Trial(Action action, int first, int count, int positions, String name) {
    public static final Duration SOON = Duration.ofMillis(500);

    public static Trial on(String name, Action action) {
        return new Trial(action, 0, 0, 0, name);
    }

    public enum Action {
        FIRE,
        FIRE_CLASS,
        FIRE_OLD,
        FIRE_AND_AWAIT,
        FIRE_AND_WATCH,
        RECORD,
        SCHEDULE,
        SCHEDULE_SOON,
        CANCEL,
        EXPORT,
        PAUSE,
        RESUME,
        REBUILD,
        ERASE
    }

    /** Only the deployments that time features have one. */
    public interface Runner {
        /** Returns how many events it has dealt with. */
        long run(Trial trial) throws Exception;
    }
}
