package io.outboxee.benchmark.measures;

import static io.outboxee.benchmark.rig.Arena.MAIN_TABLE;
import static io.outboxee.benchmark.rig.Deliveries.check;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import io.outboxee.benchmark.app.OrderPlaced;
import io.outboxee.benchmark.db.Database;
import io.outboxee.benchmark.report.Figure;
import io.outboxee.benchmark.rig.Arena;
import io.outboxee.benchmark.rig.LargeTable;
import io.outboxee.benchmark.rig.Node;
import io.outboxee.benchmark.rig.Rounds;
import io.outboxee.benchmark.rig.Rounds.Round;
import io.outboxee.servers.Http;
import jakarta.json.JsonArray;
import jakarta.json.JsonObject;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The requests that the console's page makes, over HTTP and signed in, on the table of {@link Operating}. Meanwhile
 * that also has 100,000 pending rows behind 100 blocked keys.
 */
record ConsoleViews(Arena arena, Node node) {

    private static final int BLOCKED_KEYS = 100;
    private static final int WAITING = 100_000;
    private static final double QUICK_MILLIS = 250;
    private static final Duration HEALTH_CACHE = Duration.ofMillis(1100);

    static List<Figure> measure(Arena arena) {
        Database database = arena.database();
        String lastId = database.text("SELECT MAX(id) FROM " + MAIN_TABLE);
        int number = 2 * LargeTable.FIRST_KEPT;
        arena.rows(true)
                .customers("blocked-", BLOCKED_KEYS)
                .failed(Duration.ZERO)
                .insertInto(MAIN_TABLE, number, BLOCKED_KEYS);
        arena.rows(true)
                .customers("blocked-", BLOCKED_KEYS)
                .insertInto(MAIN_TABLE, number + BLOCKED_KEYS, arena.options().scaled(WAITING));
        // As a consumer would park them.
        database.execute("UPDATE " + MAIN_TABLE
                + " SET claimed_until = '9999-01-01 00:00:00.000' WHERE status = 'PENDING' AND id > " + lastId);
        database.analyze(MAIN_TABLE);
        database.settle(MAIN_TABLE);
        try (Node node = arena.deployWithConsole("console")) {
            return new ConsoleViews(arena, node).figures();
        } finally {
            database.execute("DELETE FROM " + MAIN_TABLE + " WHERE id > " + lastId);
            database.analyze(MAIN_TABLE);
        }
    }

    private List<View> views() {
        // The oldest of the million, so that a search for its effects has to read them all.
        String eventId = arena.database().eventIdOf(LargeTable.FIRST_KEPT);
        String id = arena.database().text("SELECT id FROM " + MAIN_TABLE + " WHERE event_id = '" + eventId + "'");
        Map<String, String> effects = Map.of("causedBy", eventId, "idAbove", id, "order", "oldest");
        return List.of(
                View.whole("overview and subscriptions", "overview", Map.of(), "pending"),
                View.whole("listeners, flow and history", "activity", Map.of(), "nodes"),
                View.inPieces("failures by cause", "errors", Map.of(), "groups"),
                View.whole("blocked keys", "blocked-keys", Map.of(), "keys"),
                View.page("newest events", Map.of()),
                View.page("failed events", Map.of("status", "FAILED")),
                View.page("oldest pending events", Map.of("status", "PENDING", "order", "oldest")),
                View.page("search by event id", Map.of("eventId", eventId)),
                View.page("search by key", Map.of("key", "customer-0")),
                View.page("search by type", Map.of("type", OrderPlaced.TYPE)),
                View.page("search by error text", Map.of("status", "FAILED", "error", "warehouse")),
                View.inPieces("search for a type that no row has", "rows", Map.of("type", "order.unknown"), ""),
                View.whole("one row", "row", Map.of("id", id), "payload"),
                View.inPieces("what an event caused", "rows", effects, ""),
                View.whole("the count before a replay of all", "count", Map.of("status", "FAILED"), "count"));
    }

    private List<Figure> figures() {
        List<View> views = views();
        Rounds rounds = new Rounds(arena.options());
        views.forEach(view -> rounds.turn(round -> open(view, round)));
        rounds.play();
        List<Figure> figures = new ArrayList<>();
        for (View view : views) {
            figures.add(
                    Figure.of(view.title(), "ms", rounds.scores(view.title())).atMost(QUICK_MILLIS));
            if (view.pieces()) {
                figures.add(Figure.of(view.titleOfAll(), "ms", rounds.scores(view.titleOfAll())));
            }
        }
        return figures;
    }

    private void open(View view, Round round) {
        if (view.route().equals("overview")) {
            // It shares health's reading, which would still be fresh.
            await().pollDelay(HEALTH_CACHE).until(() -> true);
        }
        Map<String, String> fields = new HashMap<>(view.fields());
        long start = System.nanoTime();
        JsonObject answer = get(view.route(), fields);
        round.score(view.title(), (System.nanoTime() - start) / 1e6);
        check(view.shown().isEmpty() || isFilled(answer.get(view.shown())), view.title() + " answered " + answer);
        if (view.pieces()) {
            while (answer.get("next") instanceof JsonObject next) {
                next.forEach((name, value) ->
                        fields.put(name, value instanceof JsonString text ? text.getString() : value.toString()));
                answer = get(view.route(), fields);
            }
            round.score(view.titleOfAll(), (System.nanoTime() - start) / 1e6);
        }
    }

    private JsonObject get(String route, Map<String, String> fields) {
        String query = fields.entrySet().stream()
                .map(field -> field.getKey() + "=" + URLEncoder.encode(field.getValue(), UTF_8))
                .collect(joining("&"));
        String path = "/" + node.name() + "/outbox/api/" + route + (query.isEmpty() ? "" : "?" + query);
        Http.Answer answer = Http.send(
                HttpRequest.newBuilder(node.server().uri(path)).header("Authorization", Arena.OPERATOR.basic()));
        check(answer.status() == 200, path + " answered " + answer.status() + ": " + answer.body());
        return answer.json();
    }

    private static boolean isFilled(JsonValue value) {
        return value instanceof JsonArray list ? !list.isEmpty() : value != null && !value.equals(JsonValue.NULL);
    }

    /**
     * One request of the page.
     *
     * @param shown the member that a true answer has something in; empty if nothing is to be found
     * @param pieces whether the page draws the first answer and goes on asking
     */
    private record View(String name, String route, Map<String, String> fields, String shown, boolean pieces) {

        static View whole(String name, String route, Map<String, String> fields, String shown) {
            return new View(name, route, fields, shown, false);
        }

        static View page(String name, Map<String, String> fields) {
            return whole(name, "rows", fields, "rows");
        }

        static View inPieces(String name, String route, Map<String, String> fields, String shown) {
            return new View(name, route, fields, shown, true);
        }

        String title() {
            return "Console: " + name + (pieces ? ", first piece" : "");
        }

        String titleOfAll() {
            return "Console: " + name + ", to the end";
        }
    }
}
