package io.outboxee.benchmark.measures;

import io.outboxee.benchmark.report.Figure;
import io.outboxee.benchmark.rig.Arena;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** The measures in the order that they run. Those that share the large table come last. */
public enum Measure {
    LIVE(Scope.POSTGRESQL_UNLESS_NAMED, Rivals::live),
    STORED(Scope.POSTGRESQL_UNLESS_NAMED, Rivals::stored),
    WORK(Scope.POSTGRESQL_UNLESS_NAMED, Rivals::work),
    DELAYS(Scope.POSTGRESQL_UNLESS_NAMED, Rivals::delays),
    LARGE(Scope.POSTGRESQL_UNLESS_NAMED, Rivals::largePayloads),
    DRAIN(Scope.EVERY_DATABASE, Throughput::drain),
    IDEMPOTENT(Scope.POSTGRESQL_ONLY, Idempotence::onBacklog),
    HOT(Scope.POSTGRESQL_UNLESS_NAMED, Throughput::hotKeys),
    STUCK(Scope.POSTGRESQL_UNLESS_NAMED, Throughput::stuck),
    SNAPSHOT(Scope.POSTGRESQL_ONLY, OldSnapshot::measure),
    WRITE(Scope.POSTGRESQL_UNLESS_NAMED, Writing::againstHandWritten),
    LATENCY(Scope.POSTGRESQL_ONLY, Promptness::latency),
    SUBSCRIPTIONS(Scope.POSTGRESQL_ONLY, Subscribing::measure),
    FEATURES(Scope.POSTGRESQL_UNLESS_NAMED, Features::measure),
    BROKERS(Scope.POSTGRESQL_ONLY, Brokers::measure),
    OPERATOR(Scope.EVERY_DATABASE, Operating::measure),
    BACKLOG(Scope.EVERY_DATABASE, Backlogs::rate),
    MEMORY(Scope.POSTGRESQL_ONLY, Backlogs::memory);

    private enum Scope {
        EVERY_DATABASE,
        POSTGRESQL_UNLESS_NAMED,
        POSTGRESQL_ONLY
    }

    private final Scope scope;
    private final Function<Arena, List<Figure>> procedure;

    Measure(Scope scope, Function<Arena, List<Figure>> procedure) {
        this.scope = scope;
        this.procedure = procedure;
    }

    /** Those of the named measures that the driver's database can run; with no names, those that have a target there. */
    public static List<Measure> chosen(List<String> names, String driver) {
        List<String> known = Arrays.stream(values()).map(Measure::toString).toList();
        for (String name : names) {
            if (!known.contains(name) && !name.equals("none")) {
                throw new IllegalArgumentException(
                        "-Dbenchmark.measures names " + name + ", which is neither none nor one of " + known);
            }
        }
        return Arrays.stream(values())
                .filter(measure -> names.isEmpty()
                        ? measure.hasTargetOn(driver)
                        : names.contains(measure.toString())
                                && (measure.hasTargetOn(driver) || measure.scope != Scope.POSTGRESQL_ONLY))
                .toList();
    }

    public boolean isForEveryDatabase() {
        return scope == Scope.EVERY_DATABASE;
    }

    public List<Figure> take(Arena arena) {
        List<Figure> figures = procedure.apply(arena);
        return hasTargetOn(arena.database().address().driver())
                ? figures
                : figures.stream().map(Figure::withoutTarget).toList();
    }

    /** A number of rows, for a title. */
    static String count(int rows) {
        return String.format(Locale.ROOT, "%,d", rows);
    }

    private boolean hasTargetOn(String driver) {
        return isForEveryDatabase() || driver.equals("postgresql");
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
