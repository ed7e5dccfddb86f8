package io.outboxee.it.jpa;

import jakarta.enterprise.concurrent.ManagedThreadFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.naming.InitialContext;

/** Runs numbered writers at once, each on a managed thread, and throws if one fails. */
final class Writers {

    private Writers() {}

    static void inParallel(int count, Writer writer) throws Exception {
        ManagedThreadFactory threads = InitialContext.doLookup("java:comp/DefaultManagedThreadFactory");
        List<CompletableFuture<Integer>> results = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int number = i;
            CompletableFuture<Integer> result = new CompletableFuture<>();
            results.add(result);
            threads.newThread(() -> {
                        try {
                            writer.write(number);
                            result.complete(number);
                        } catch (Throwable failure) {
                            result.completeExceptionally(failure);
                        }
                    })
                    .start();
        }
        CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new)).get(2, TimeUnit.MINUTES);
    }

    interface Writer {
        void write(int number) throws Throwable;
    }
}
