package io.outboxee.internal.admin;

import io.outboxee.SubscriptionInfo;
import io.outboxee.internal.engine.EngineStatus;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.model.Backlog;
import io.outboxee.internal.model.Backlogs;
import io.outboxee.internal.model.Registry;
import io.outboxee.internal.model.StoreDescription;
import io.outboxee.internal.store.SearchableStore;
import io.outboxee.internal.store.SubscriptionStore;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The status of one store, for health, metrics and the console alike. However many ask, its backlog is counted once a
 * second at most, and only up to a limit. A larger one is also counted in full, the less often the longer that takes: a
 * slow count must neither turn health down nor keep the database busy.
 */
public final class StatusMonitor {

    /** How many rows of each status a quick count looks at. */
    public static final int QUICK_ROWS = 5000;

    private static final System.Logger LOG = System.getLogger(StatusMonitor.class.getName());
    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final Duration FRESH = Duration.ofSeconds(1);
    private static final Duration WAIT_FOR_FULL_COUNT = Duration.ofSeconds(1);
    private static final Duration RECENT_FULL_COUNT = Duration.ofSeconds(15);
    private static final int REST_PER_WORK = 10;

    private final SearchableStore store;
    private final Supplier<EngineStatus> engine;
    private final int quickRows;
    private final Clock clock;
    private final SharedRead<Reading> quick;
    private final SharedRead<Backlogs> full;
    private volatile @Nullable Backlogs lastFull;
    private volatile Instant lastFullAt = Instant.EPOCH;

    public StatusMonitor(
            SearchableStore store, Supplier<EngineStatus> engine, int quickRows, Executor executor, Clock clock) {
        this.store = store;
        this.engine = engine;
        this.quickRows = quickRows;
        this.clock = clock;
        quick = new SharedRead<>(this::read, took -> FRESH.minus(took), executor, clock);
        full = new SharedRead<>(this::countInFull, took -> took.multipliedBy(REST_PER_WORK), executor, clock);
    }

    /** Reads them all at once, and so returns within two seconds however many hang. */
    public static List<StoreStatus> statusOf(List<StatusMonitor> monitors) {
        List<Supplier<StoreStatus>> started =
                monitors.stream().map(StatusMonitor::start).toList();
        return started.stream().map(Supplier::get).toList();
    }

    private Supplier<StoreStatus> start() {
        EngineStatus state = engine.get();
        if (!state.ready()) {
            return () -> down(Objects.requireNonNullElse(state.error(), "The tables are not ready yet"), state);
        }
        SharedRead<Reading>.Run run = quick.current();
        return () -> {
            try {
                Reading reading = run.await(PATIENCE);
                return new StoreStatus.Up(
                        store.name(),
                        reading.store(),
                        reading.backlog(),
                        reading.subscriptions(),
                        reading.registry(),
                        stalls(reading, state),
                        state.defects(),
                        state.relayOutage(),
                        state.error(),
                        state.stall());
            } catch (TimeoutException e) {
                return down("The database gave no answer within " + PATIENCE.toMillis() + " ms", state);
            } catch (ExecutionException failed) {
                return down(LogText.describe(Objects.requireNonNull(failed.getCause())), state);
            }
        };
    }

    private StoreStatus down(String error, EngineStatus state) {
        return new StoreStatus.Down(store.name(), error, state.stall());
    }

    private static Map<String, String> stalls(Reading reading, EngineStatus state) {
        Map<String, String> stalls = new HashMap<>(state.stalls());
        if (reading.direct() != null && state.stall() != null) {
            stalls.putIfAbsent(reading.direct(), state.stall());
        }
        return stalls;
    }

    private Reading read() throws SQLException {
        Backlogs backlogs = backlogs();

        Registry registry = store.subscriptions().survey().registry();
        return new Reading(
                store.describe(),
                backlogs.total(),
                Roster.describe(registry, backlogs, List.of()),
                registry,
                new Roster(registry, backlogs.copies().keySet()).direct().orElse(null));
    }

    /** Each is exact below {@code quickRows}. Above, the latest full count, or that number until there is one. */
    private Backlogs backlogs() throws SQLException {
        Backlogs seen = store.subscriptions().backlogs(quickRows, clock.instant());
        if (isWhole(seen.outbox()) && seen.copies().values().stream().allMatch(this::isWhole)) {
            lastFull = null;
            return seen;
        }
        try {
            // A recent count will do while the next one runs.
            boolean recent = lastFull != null && clock.instant().isBefore(lastFullAt.plus(RECENT_FULL_COUNT));
            full.current().await(recent ? Duration.ZERO : WAIT_FOR_FULL_COUNT);
        } catch (ExecutionException | TimeoutException notYet) {
            LOG.log(System.Logger.Level.DEBUG, "The backlog has not been counted in full", notYet);
        }
        Backlogs all = lastFull;
        if (all == null) {
            return seen;
        }
        Map<String, Backlog> copies = new HashMap<>(seen.copies());
        copies.replaceAll((name, backlog) -> best(backlog, all.of(name)));
        return new Backlogs(best(seen.outbox(), all.outbox()), copies);
    }

    private boolean isWhole(Backlog seen) {
        return seen.pending() < quickRows && seen.failed() < quickRows;
    }

    private Backlog best(Backlog seen, Backlog all) {
        Backlog pending = seen.pending() < quickRows || all.pending() < quickRows ? seen : all;
        long failed = seen.failed() < quickRows ? seen.failed() : Math.max(quickRows, all.failed());
        return new Backlog(pending.pending(), failed, pending.oldestPendingSeconds());
    }

    private Backlogs countInFull() throws SQLException {
        Backlogs all = store.subscriptions().backlogs(SubscriptionStore.ALL, clock.instant());
        lastFull = all;
        lastFullAt = clock.instant();
        return all;
    }

    private record Reading(
            StoreDescription store,
            Backlog backlog,
            List<SubscriptionInfo> subscriptions,
            Registry registry,
            @Nullable String direct) {}
}
