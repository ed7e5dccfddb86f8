package io.outboxee.benchmark.rig;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;

/** Contenders taking turns: a warm-up, then the rounds that count, each begun by another contender. */
public final class Rounds {

    public static final int LONG_WARM_UP = 4;

    private final Options options;
    private final List<Consumer<Round>> turns = new ArrayList<>();
    private final Map<String, List<Double>> scores = new HashMap<>();

    public Rounds(Options options) {
        this.options = options;
    }

    public Rounds turn(String name, ToDoubleFunction<Round> turn) {
        return turn(round -> round.score(name, turn.applyAsDouble(round)));
    }

    /** A turn that notes its own scores. */
    public Rounds turn(Consumer<Round> turn) {
        turns.add(turn);
        return this;
    }

    public Rounds play() {
        return warmUp(1).playWarm();
    }

    /** For turns of a few seconds. After one warm-up, the compiler still took a quarter of the machine in those. */
    public Rounds playAfterLongWarmUp() {
        return warmUp(LONG_WARM_UP).playWarm();
    }

    /** Plays so many rounds that do not count. */
    public Rounds warmUp(int times) {
        for (int played = 0; played < times; played++) {
            turns.forEach(turn -> turn.accept(new Round(0)));
        }
        return this;
    }

    /** Plays only the rounds that count. */
    public Rounds playWarm() {
        for (int number = 1; number <= options.rounds(); number++) {
            Round round = new Round(number);
            turns.forEach(turn -> turn.accept(round));
            Collections.rotate(turns, -1);
        }
        return this;
    }

    /** One for each round. */
    public List<Double> scores(String name) {
        return List.copyOf(scores.get(name));
    }

    /** One turn of every contender. */
    public final class Round {

        private final int number;

        private Round(int number) {
            this.number = number;
        }

        /** From 1, and 0 for the warm-up. */
        public int number() {
            return number;
        }

        public boolean isWarmUp() {
            return number == 0;
        }

        /** Picks one of two sizes, and scales it. */
        public int size(int inWarmUp, int otherwise) {
            return options.scaled(isWarmUp() ? inWarmUp : otherwise);
        }

        public void score(String name, double value) {
            String label = isWarmUp() ? "warm-up" : "round " + number + "/" + options.rounds();
            Console.say("  %-10s %-44s %,12.1f", label, name, value);
            if (!isWarmUp()) {
                scores.computeIfAbsent(name, unused -> new ArrayList<>()).add(value);
            }
        }
    }
}
