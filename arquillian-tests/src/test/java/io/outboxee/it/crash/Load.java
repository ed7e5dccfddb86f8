package io.outboxee.it.crash;

import io.outboxee.it.crash.app.Step;
import io.outboxee.it.crash.app.Writes;
import io.outboxee.it.crash.app.Writes.Ending;
import io.outboxee.servers.Http;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Steady writes to random nodes, one in ten of them rolled back. Each writer has its own keys and one request at a
 * time, so a key's transactions never overlap, and its step numbers are the order that the outbox must keep.
 */
final class Load implements AutoCloseable {

    private static final int WRITERS = 4;
    private static final int KEYS_PER_WRITER = 8;
    private static final Duration PAUSE = Duration.ofMillis(40);
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    private final List<URI> nodes;
    private final ScheduledExecutorService writers = Executors.newScheduledThreadPool(WRITERS);
    private final Set<String> committed = ConcurrentHashMap.newKeySet();
    private final Set<String> rolledBack = ConcurrentHashMap.newKeySet();

    /** Starts writing to these addresses of the write servlet. */
    Load(List<URI> nodes) {
        this.nodes = nodes;
        for (int i = 0; i < WRITERS; i++) {
            writers.scheduleWithFixedDelay(new Writer(i), 0, PAUSE.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    /** The events whose commit a node has confirmed. */
    Set<String> committed() {
        return committed;
    }

    /** The events that a node has fired and, as told, not committed. */
    Set<String> rolledBack() {
        return rolledBack;
    }

    @Override
    public void close() throws InterruptedException {
        writers.shutdown();
        writers.awaitTermination(1, TimeUnit.MINUTES);
    }

    private static String newKey() {
        return UUID.randomUUID().toString();
    }

    private final class Writer implements Runnable {

        private final Random random;
        private final String[] keys =
                Stream.generate(Load::newKey).limit(KEYS_PER_WRITER).toArray(String[]::new);
        private int first;

        Writer(int seed) {
            random = new Random(seed);
        }

        @Override
        public void run() {
            int slot = random.nextInt(keys.length);
            Ending ending = switch (random.nextInt(20)) {
                case 0 -> Ending.ROLL_BACK;
                case 1 -> Ending.FAIL_LATE;
                default -> Ending.COMMIT;
            };
            first += Writes.STEPS_PER_TRANSACTION;
            if (!isOver(keys[slot], ending)) {
                keys[slot] = newKey();
            }
        }

        /** False if the transaction might yet commit, and so overlap the key's next one. */
        private boolean isOver(String key, Ending ending) {
            URI node = nodes.get(random.nextInt(nodes.size()));
            URI uri = URI.create(node + "?key=" + key + "&first=" + first + "&ending=" + ending);
            int status;
            try {
                status = Http.send(HttpRequest.newBuilder(uri).POST(BodyPublishers.noBody()), TIMEOUT)
                        .status();
            } catch (UncheckedIOException noAnswer) {
                return noAnswer.getCause() instanceof ConnectException || ending != Ending.COMMIT;
            }
            if (ending == Ending.COMMIT && status == 200) {
                committed.addAll(ids(key));
            } else if (ending != Ending.COMMIT && (status == 409 || status == 200)) {
                rolledBack.addAll(ids(key));
            }
            return status == 200 || status == 404 || ending != Ending.COMMIT;
        }

        private List<String> ids(String key) {
            return IntStream.range(first, first + Writes.STEPS_PER_TRANSACTION)
                    .mapToObj(number -> Step.id(key, number))
                    .toList();
        }
    }
}
