package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.outboxee.internal.consume.order.Settlements;
import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.store.ClaimRange;
import io.outboxee.internal.store.ClaimRequest;
import io.outboxee.internal.store.Settlement;
import io.outboxee.internal.store.jdbc.JdbcStore;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.testing.TestDatabase;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real threads racing over many rows. */
class LoadTest extends Contract {

    @Test
    void eightClaimantsDrainATableThatFourWritersAddTo() throws Exception {
        seed(8000, n -> null);
        int total = 8000 + 4 * 50 * 5;
        Queue<String> delivered = new ConcurrentLinkedQueue<>();
        AtomicInteger settled = new AtomicInteger();
        List<Callable<Void>> jobs = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            String writer = "w" + i + "-";
            jobs.add(() -> {
                IntStream.range(0, 50).forEach(n -> publish(events(writer + n + "-", 5, null)));
                return null;
            });
        }
        for (int i = 0; i < 8; i++) {
            JdbcStore store = node().store();
            jobs.add(() -> {
                while (settled.get() < total && !Thread.interrupted()) {
                    settled.addAndGet(claimAndPublish(store, delivered));
                }
                return null;
            });
        }

        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (Future<Void> job : threads.invokeAll(jobs, 3, TimeUnit.MINUTES)) {
                job.get();
            }
        } finally {
            threads.shutdownNow();
        }

        assertThat(delivered).hasSize(total).doesNotHaveDuplicates();
        assertThat(db.count("status = 'PUBLISHED'")).isEqualTo(total);
    }

    private int claimAndPublish(JdbcStore store, Queue<String> delivered) throws SQLException {
        Instant now = clock.instant();
        String token = UUID.randomUUID().toString();
        List<StoredRow> rows = claims(store)
                .claim(new ClaimRequest(token, 100, 50, 100, now, now.plus(TestNode.LEASE), ClaimRange.ALL, Map.of()))
                .rows();
        assertThat(rows).hasSizeLessThanOrEqualTo(100);
        rows.forEach(row -> delivered.add(row.eventId()));
        List<Settlement> acks = rows.stream()
                .map(row -> new Settlement(row.id(), null, token, Change.PUBLISH, List.of()))
                .toList();
        assertThat(Settlements.write(store.table(Registry.OUTBOX), acks, now).lost())
                .isZero();
        return rows.size();
    }

    @Test
    void anOpenWriteBlocksNoClaimAndIsNotSkippedOnceItCommits() throws SQLException {
        assumeTrue(target.database != TestDatabase.SQLITE);
        Listener listener = Listener.named("listener");
        TestNode node = node(listener);
        publish(event("before", "a"));
        try (Transaction open = begin()) {
            open.store().insert(List.of(event("open"), event("open-keyed", "z")));
            publish(event("after"), event("after-keyed", "a"));

            node.drain();
            assertThat(listener.ids()).containsExactlyInAnyOrder("before", "after", "after-keyed");
            open.connection().commit();
        }

        node.drain();
        assertThat(listener.ids()).endsWith("open", "open-keyed").hasSize(5);
    }

    @ParameterizedTest(name = "{0} keys")
    @CsvSource({"1, 1500", "10, 2000", "4000, 4800"})
    void fourNodesKeepEveryKeyInOrderThroughFailures(int keys, int rows) {
        // Every sixth row repeats the key just before it, so that even rare keys have rows to keep in order.
        seed(rows, n -> "k" + (n - (n + 1) / 6) % keys);
        Map<String, Integer> last = new ConcurrentHashMap<>();
        Set<String> inCall = ConcurrentHashMap.newKeySet();
        Queue<String> violations = new ConcurrentLinkedQueue<>();
        AtomicInteger delivered = new AtomicInteger();
        Random random = new Random(keys);
        Listener listener = Listener.doing(event -> {
            String key = event.partitionKey().orElseThrow();
            int number = Integer.parseInt(event.eventId());
            if (!inCall.add(key) || last.getOrDefault(key, -1) >= number) {
                violations.add(key + " got " + number + " after or beside " + last.get(key));
            }
            Thread.yield();
            boolean fails = random.nextInt(50) == 0;
            if (!fails) {
                last.put(key, number);
                delivered.incrementAndGet();
            }
            inCall.remove(key);
            if (fails) {
                throw new IllegalStateException("by chance");
            }
        });
        for (int i = 0; i < 4; i++) {
            TestNode node = liveNode(listener);
            node.maxAttempts = 100;
            node.start();
        }

        eventually().until(() -> delivered.get() >= rows || !violations.isEmpty());

        assertThat(violations).isEmpty();
        assertThat(last).hasSize(keys);
        eventually().until(() -> db.count("status = 'PUBLISHED'") == rows);
    }

    @Test
    void fiftyThousandRowsBehindAFailedOneHoldBackNoOtherKeyAndResumeInOrder() throws SQLException {
        seed(50_001, n -> "stuck");
        publish(event("other", "other"), event("unkeyed"));
        AtomicBoolean broken = new AtomicBoolean(true);
        Listener listener = Listener.doing(event -> {
            if (broken.get() && event.eventId().equals("0")) {
                throw new IllegalStateException("stuck");
            }
        });
        TestNode node = node(listener);
        node.batchSize = 1000;

        node.drain();
        assertThat(listener.ids()).containsExactlyInAnyOrder("0", "0", "0", "other", "unkeyed");

        broken.set(false);
        listener.calls.clear();
        db.update("UPDATE firefly_eda_outbox SET status = 'PENDING', attempts = 0 WHERE event_id = '0'");
        node.stepUntil(() -> listener.calls.size() >= 5000);
        List<String> resumed = listener.ids();
        assertThat(resumed)
                .isEqualTo(IntStream.range(0, resumed.size())
                        .mapToObj(String::valueOf)
                        .toList());
    }

    /** Rows with the event ids 0, 1, 2 and so on, through inserts of many rows each. */
    private void seed(int count, IntFunction<String> keyOf) {
        for (int from = 0; from < count; from += 1000) {
            List<String> values = IntStream.range(from, Math.min(count, from + 1000))
                    .mapToObj(n -> {
                        String key = keyOf.apply(n);
                        return "('d', 'c', 't', '{}', '{}', '" + n + "', " + (key == null ? "NULL" : "'" + key + "'")
                                + ")";
                    })
                    .toList();
            db.update("INSERT INTO firefly_eda_outbox (destination, channel, event_type, payload, headers, event_id,"
                    + " partition_key) VALUES " + String.join(", ", values));
        }
    }
}
