package io.outboxee.it.crash.app;

import jakarta.enterprise.context.ApplicationScoped;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Holds up one listener call after its work, so that a fault is sure to strike in the middle of a delivery. */
@ApplicationScoped
public class Trap {

    private static final int HOLD_SECONDS = 2;

    private final Map<String, CompletableFuture<Void>> armed = new ConcurrentHashMap<>();

    /** Returns once a call is caught. */
    public void catchOne(String what) {
        CompletableFuture<Void> caught = new CompletableFuture<>();
        armed.put(what, caught);
        caught.orTimeout(60, TimeUnit.SECONDS).join();
    }

    public void pass(String what) {
        CompletableFuture<Void> caught = armed.remove(what);
        if (caught != null) {
            caught.complete(null);
            hold(HOLD_SECONDS);
        }
    }

    /** Here the passing of time is the very thing that is wanted. */
    public static void hold(int seconds) {
        try {
            TimeUnit.SECONDS.sleep(seconds);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
