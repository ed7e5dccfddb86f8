package io.outboxee.internal.consume;

import io.outboxee.internal.log.LogText;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One job that runs in the background, in rounds: never two at once, and once more if it is asked for during one. A round
 * that fails is tried again after a growing pause. It knows since when it has failed or hung, so that nothing stalls in
 * silence.
 */
public final class Task {
    private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(5));

    private final String name;
    private final Job job;
    private final Tasks runner;
    private final AtomicInteger requests = new AtomicInteger();
    private final Lock oneAtATime = new ReentrantLock();
    private volatile Supplier<Optional<Duration>> interval = Optional::empty;
    private volatile Runnable afterRound = () -> {};
    private volatile Instant lastBegan = Instant.MIN;
    private volatile Delay backoff = Delay.NONE;
    private volatile @Nullable Instant busySince;
    private volatile @Nullable Stall failure;
    private int failures;

    Task(String name, Job job, Tasks runner) {
        this.name = name;
        this.job = job;
        this.runner = runner;
    }

    /** Makes ticks start a round this long after the last one began. While the supplier gives nothing, they start none. */
    public Task every(Supplier<Optional<Duration>> wanted) {
        interval = wanted;
        return this;
    }

    /** Runs after each round, when the task no longer counts as busy or failing because of it. */
    Task then(Runnable next) {
        afterRound = next;
        return this;
    }

    /** Asks for a round. Never blocks. While the task is failing, the next try serves instead. */
    public void request() {
        if (failure == null) {
            start();
        }
    }

    void tick(Instant now) {
        if (isIdle() && (failure == null ? isDue(now) : backoff.isOver(now))) {
            start();
        }
    }

    private boolean isDue(Instant now) {
        return interval.get()
                .filter(length -> Delay.of(lastBegan, length).isOver(now))
                .isPresent();
    }

    public boolean isIdle() {
        return requests.get() == 0;
    }

    boolean isFailing() {
        return failure != null;
    }

    Optional<Stall> stall() {
        Instant since = busySince;
        return Optional.ofNullable(failure)
                .or(() -> Optional.ofNullable(since).map(time -> new Stall(time, name + " has not finished")));
    }

    /** One round on the caller's thread, unless one is running or the task is pausing after a failure. */
    void runHere() {
        attempt();
        afterRound.run();
    }

    private void attempt() {
        Instant began = runner.now();
        if (!backoff.isOver(began) || !oneAtATime.tryLock()) {
            return;
        }
        lastBegan = began;
        busySince = began;
        try {
            job.run();
            recovered();
        } catch (Exception | Error thrown) {
            failed(began, thrown);
        } finally {
            busySince = null;
            oneAtATime.unlock();
        }
    }

    private void start() {
        if (runner.isOpen() && requests.getAndIncrement() == 0) {
            submit();
        }
    }

    // A round that the server never starts is a stall too, so the time runs from here.
    private void submit() {
        busySince = Objects.requireNonNullElseGet(busySince, runner::now);
        if (!runner.execute(this::round)) {
            requests.set(0);
        }
    }

    private void round() {
        int served = requests.get();
        try {
            attempt();
        } finally {
            if (requests.addAndGet(-served) > 0) {
                submit();
            }
        }
        afterRound.run();
    }

    private void failed(Instant began, Throwable thrown) {
        Stall earlier = failure;
        Instant now = runner.now();
        backoff = Delay.of(now, BACKOFF.delay(++failures));
        failure = new Stall(earlier == null ? began : earlier.since(), name + " fails: " + LogText.describe(thrown));
        runner.failed(this, thrown);
    }

    private void recovered() {
        if (failures > 0) {
            failures = 0;
            backoff = Delay.NONE;
            failure = null;
            runner.recovered(this);
        }
    }

    /** One round of a task. */
    public interface Job {
        void run() throws Exception;
    }
}
