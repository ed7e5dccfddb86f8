package io.outboxee.benchmark.measures;

import io.outboxee.benchmark.app.Controls.Command;
import io.outboxee.benchmark.app.Messages.Progress;
import io.outboxee.benchmark.app.Trial;
import io.outboxee.benchmark.app.Trial.Action;
import io.outboxee.benchmark.features.Statements;
import io.outboxee.benchmark.report.Figure;
import io.outboxee.benchmark.rig.Arena;
import io.outboxee.benchmark.rig.Console;
import io.outboxee.benchmark.rig.Deliveries;
import io.outboxee.benchmark.rig.Drains;
import io.outboxee.benchmark.rig.Node;
import io.outboxee.benchmark.rig.Rounds;
import io.outboxee.it.relay.OrdersApp;
import io.outboxee.testing.broker.ArtemisBroker;
import io.outboxee.testing.broker.KafkaBroker;
import io.outboxee.testing.broker.RabbitBroker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Keyed events out to each broker, and from there into another application, beside a backlog for a plain listener. Kafka and
 * Artemis run in the benchmark's own JVM, and so share the machine too.
 */
record Brokers(Arena arena, int count, List<Double> backlog) {
    private static final String RELAY = "relay";

    static List<Figure> measure(Arena arena) {
        int count = arena.options().scaled(15_000);
        Brokers brokers = new Brokers(arena, count, backlogRates(arena, count));
        List<Figure> figures = new ArrayList<>();
        try (KafkaBroker kafka = new KafkaBroker()) {
            Map<String, String> config = Map.of(
                    "firefly.eda.database.relay.downstream-provider",
                    "kafka",
                    "firefly.eda.kafka.brokers",
                    kafka.clientProperties().get("bootstrap.servers").toString(),
                    "firefly.eda.inbound.invoices.group",
                    "benchmark");
            figures.addAll(brokers.bothWays("Kafka", config, kafka.newDestination(), OrdersApp.KAFKA_CLIENT));
        }
        try (ArtemisBroker artemis = new ArtemisBroker()) {
            figures.addAll(
                    brokers.bothWays("Artemis", artemis.config(), artemis.newDestination(), OrdersApp.ARTEMIS_CLIENT));
        }
        try (RabbitBroker rabbit = new RabbitBroker()) {
            figures.addAll(
                    brokers.bothWays("RabbitMQ", rabbit.config(), rabbit.newDestination(), OrdersApp.RABBITMQ_CLIENT));
        }
        return figures;
    }

    private static List<Double> backlogRates(Arena arena, int count) {
        try (Node node = Features.deploy(arena, "plain", Map.of(), application -> application.with(Statements.class))) {
            Features plain = new Features(arena, node, Features.tableOf("plain"), Features.SMALL);
            return new Rounds(arena.options())
                    .turn(Features.BACKLOG, round -> {
                        plain.store(Action.FIRE, count);
                        return plain.deliver(Action.RESUME, count);
                    })
                    .play()
                    .scores(Features.BACKLOG);
        }
    }

    private List<Figure> bothWays(String broker, Map<String, String> config, String destination, String jars) {
        String provider = broker.toLowerCase(Locale.ROOT);
        Map<String, String> sending = new HashMap<>(config);
        sending.keySet().removeIf(key -> key.contains(".inbound."));
        Map<String, String> receiving = new HashMap<>(config);
        receiving.keySet().removeIf(key -> key.contains(".relay."));
        receiving.put("firefly.eda.inbound.invoices.provider", provider);
        receiving.put("firefly.eda.inbound.invoices.source", destination);
        return List.of(
                Figure.rate("Relay to " + broker, send("to_" + provider, sending, destination, jars))
                        .against(Features.BACKLOG, backlog),
                Figure.rate("From " + broker + " to a listener", receive("from_" + provider, receiving, jars))
                        .against(Features.BACKLOG, backlog));
    }

    private List<Double> send(String name, Map<String, String> config, String destination, String jars) {
        try (Node node =
                Features.deploy(arena, name, config, application -> application.withLibraries(OrdersApp.jars(jars)))) {
            Features sender = new Features(arena, node, Features.tableOf(name), Features.SMALL);
            return new Rounds(arena.options())
                    .turn(name, round -> {
                        sender.pauseAndEmpty(RELAY);
                        sender.tell(
                                new Trial(Action.EXPORT, round.number() * count, count, Features.SMALL, destination));
                        new Drains(arena).ready(sender.table());
                        long start = System.nanoTime();
                        sender.tell(Trial.on(RELAY, Action.RESUME));
                        sender.awaitAcknowledgement();
                        return count * 1e9 / (System.nanoTime() - start);
                    })
                    .play()
                    .scores(name);
        }
    }

    /** A source runs for as long as it is deployed, so the rounds are equal parts of one backlog, after a part that warms up. */
    private List<Double> receive(String name, Map<String, String> config, String jars) {
        try (Node node = Features.deploy(
                arena,
                name,
                config,
                application -> application.with(Statements.class).withLibraries(OrdersApp.jars(jars)))) {
            List<long[]> timesAndCounts = new ArrayList<>();
            int all = (arena.options().rounds() + 1) * count;
            Runnable note = () -> {
                int delivered = node.ask(Command.PROGRESS, Progress.class).delivered();
                if (delivered >= (timesAndCounts.size() + 1L) * count) {
                    timesAndCounts.add(new long[] {System.nanoTime(), delivered});
                }
            };
            Deliveries.collect(node, all, note).ofAll(all);
            note.run();
            List<Double> rates = IntStream.range(1, timesAndCounts.size())
                    .mapToObj(i -> (timesAndCounts.get(i)[1] - timesAndCounts.get(i - 1)[1])
                            * 1e9
                            / (timesAndCounts.get(i)[0] - timesAndCounts.get(i - 1)[0]))
                    .toList();
            Console.say("  %s: %s", name, rates.stream().map(Math::round).toList());
            return rates;
        }
    }
}
