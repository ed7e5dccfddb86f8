package io.outboxee.internal.consume;

import io.outboxee.internal.config.EngineSettings;
import io.outboxee.internal.log.LogText;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Enforces the {@link TimeLimits} of the calls in progress. */
final class CallSupervisor {
    private final WorkerPool pool;
    private final TimeLimits listenerLimits;
    private final TimeLimits relayLimits;
    private final Duration sendDeadline;

    CallSupervisor(EngineSettings settings, WorkerPool pool) {
        this.pool = pool;
        listenerLimits = TimeLimits.ofListeners(settings);
        relayLimits = TimeLimits.ofRelay(settings);
        sendDeadline = TimeLimits.sendDeadline(settings);
    }

    /** Applies the time limits, and returns the calls to interrupt. */
    List<Call> tick(Hooks hooks, Instant now) {
        List<Call> timedOut = new ArrayList<>(0);
        for (Call call : pool.calls()) {
            if (!call.timedOut && limitsOf(call).isTimedOut(call, now)) {
                call.timedOut = true;
                call.guard.timeOut();
                timedOut.add(call);
            }
            supervise(call, hooks, now);
        }
        return timedOut;
    }

    private void supervise(Call call, Hooks hooks, Instant now) {
        if (call.isSend() && !call.reported && call.hasRunFor(sendDeadline, now)) {
            call.reported = true;
            hooks.brokerIsSilent(
                    "a send has not returned within " + sendDeadline.toMillis() + " ms", call.started, now);
        }
        if (limitsOf(call).ignoresInterrupt(call, now)) {
            pool.replace(call, now);
        }
        if (call.abandoned || !isOverdue(call, now)) {
            return;
        }
        if (call.timedOut) {
            call.abandoned = true;
            List<CallResult> none = Collections.nCopies(call.deliveries.size(), CallResult.NOT_TRIED);
            hooks.apply(call, judge(call, none), now);
        } else {
            hooks.stopWaitingFor(call, now);
        }
    }

    /** Returns a call's results, overruled if it timed out before its transaction committed. */
    List<CallResult> judge(Call call, List<CallResult> answers) {
        return call.timedOut && !call.guard.hasCommitted()
                ? answers.stream().map(answer -> afterTimeout(call, answer)).toList()
                : answers;
    }

    // What a broker has confirmed stays confirmed.
    private CallResult afterTimeout(Call call, CallResult answer) {
        if (call.isSend()) {
            return answer instanceof CallResult.Delivered
                    ? answer
                    : new CallResult.Unavailable("a send " + relayLimits.describeTimeout());
        }
        if (call.isBatch()) {
            return CallResult.split(call.deliveries.size());
        }
        return new CallResult.Failed(
                listenerLimits.describeTimeout(), answer instanceof CallResult.Failed failed ? failed.cause() : null);
    }

    /** Whether its rows' leases are no longer renewed. */
    boolean isOverdue(Call call, Instant now) {
        return limitsOf(call).isOverdue(call, now);
    }

    /** Whether every worker is in an overdue call. */
    boolean areAllOverdue(Instant now) {
        return pool.areAllBusyFor(listenerLimits.allowance(), now);
    }

    /**
     * The error to store on a row whose listener has timed out and still runs. Empty for a batch, where it is unknown
     * which row caused the time-out.
     */
    Optional<String> unreportedTimeout(Call call, Instant now) {
        return call.reported || call.isSend() || call.isBatch() || !listenerLimits.ignoresInterrupt(call, now)
                ? Optional.empty()
                : Optional.of(
                        LogText.ascii(call.callee()) + " " + listenerLimits.describeTimeout() + ", and still runs");
    }

    /** The calls that still hold their rows after their time-out, or after lease renewal has stopped. */
    List<Stall> stalls(boolean leasesExpire, Instant now) {
        return pool.calls().stream()
                .filter(call -> !call.abandoned && (call.timedOut || isOverdue(call, now)))
                .filter(call ->
                        call.deliveries.stream().anyMatch(delivery -> !leasesExpire || delivery.row.lease.holdsAt(now)))
                .map(call -> new Stall(
                        call.started,
                        "a call of " + call.callee()
                                + (call.timedOut ? " ignores its time-out" : " has outlived its lease")))
                .toList();
    }

    private TimeLimits limitsOf(Call call) {
        return call.isSend() ? relayLimits : listenerLimits;
    }

    /** Tells the subscription that a call has passed a time limit. */
    interface Hooks {
        void brokerIsSilent(String reason, Instant since, Instant now);

        /** Moves the call's rows on with these results. */
        void apply(Call call, List<CallResult> results, Instant now);

        /** Hands back the rows that wait behind the call. The call keeps its own rows until their lease ends. */
        void stopWaitingFor(Call call, Instant now);
    }
}
