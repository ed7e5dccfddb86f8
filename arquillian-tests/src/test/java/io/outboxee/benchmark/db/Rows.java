package io.outboxee.benchmark.db;

import io.outboxee.benchmark.app.Fulfilment;
import io.outboxee.benchmark.app.Messages.Specimen;
import io.outboxee.benchmark.app.OrderPlaced;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Seeds a table in SQL, with copies of a row that the real writer has stored. The copies differ from it in event id,
 * number and customer.
 */
public final class Rows {

    private static final String EVENT_ID = "ffffffff-ffff-4fff-8fff-ffffffffffff";
    private static final int NUMBER = 1_987_654_321;
    private static final String CUSTOMER = "any-customer";
    private static final Pattern MARKS =
            Pattern.compile(String.join("|", EVENT_ID, String.valueOf(NUMBER), CUSTOMER, OrderPlaced.ADDRESS));
    private static final List<String> LARAFLY_COLUMNS =
            List.of("destination", "channel", "event_type", "payload", "headers", "transaction_id");
    private static final List<String> OUR_COLUMNS = List.of("event_id", "partition_key", "delivery");
    private static final DateTimeFormatter SECONDS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);
    private static final int ROWS_PER_STATEMENT = 100_000;

    private final Database database;
    private final Map<String, String> stored = new LinkedHashMap<>();
    private final Map<String, String> outcome = new LinkedHashMap<>();
    private String customer;
    private String address = literal(OrderPlaced.ADDRESS);
    private Duration age = Duration.ZERO;

    /** Reads the specimen, which the writer has stored in this table, and deletes it. */
    public Rows(Database database, String table) {
        this.database = database;
        List<String> columns = new ArrayList<>(LARAFLY_COLUMNS);
        columns.addAll(OUR_COLUMNS);
        String specimen = " FROM " + table + " WHERE event_id = " + literal(EVENT_ID);
        List<String> values =
                database.rows("SELECT " + String.join(", ", columns) + specimen).get(0);
        columns.forEach(column -> stored.put(column, values.get(stored.size())));
        database.execute("DELETE" + specimen);
        customers("customer-", 10_000);
    }

    /** What to have the writer store first. */
    public static Specimen specimen(boolean ordered) {
        return new Specimen(EVENT_ID, NUMBER, CUSTOMER, ordered);
    }

    /** The numbers go round this many customers, which are the keys of ordered events. */
    public Rows customers(String prefix, int count) {
        customer = database.concat(List.of(literal(prefix), "(n % " + count + ")"));
        return this;
    }

    public Rows ofType(String eventType) {
        stored.put("event_type", eventType);
        return this;
    }

    public Rows paddedBy(int bytes) {
        address = "REPEAT('0123456789abcdef', " + bytes / 16 + ")";
        return this;
    }

    public Rows published(Duration ago) {
        outcome.put("delivery", "NULL");
        return settled("PUBLISHED", "processed_at", ago);
    }

    public Rows failed(Duration ago) {
        outcome.put("attempts", "3");
        outcome.put("error_message", literal("java.lang.IllegalStateException: The warehouse did not answer"));
        outcome.put("delivery", literal("{\"v\":1,\"owed\":[\"" + Fulfilment.ID + "\"]}"));
        return settled("FAILED", "failed_at", ago);
    }

    public void insertInto(String table, int firstNumber, int count) {
        Map<String, String> values = expressions(List.copyOf(stored.keySet()));
        values.put("created_at", time(age, ""));
        values.put("stored_at", time(age, ".000"));
        values.putAll(outcome);
        insert(table, values, firstNumber, count);
    }

    public void insertForLimit(String table, int count) {
        Map<String, String> values = expressions(LARAFLY_COLUMNS);
        values.put("id", "n + 1");
        insert(table, values, 0, count);
    }

    private Rows settled(String status, String laraFlyColumn, Duration ago) {
        age = ago;
        outcome.put("status", literal(status));
        outcome.put(laraFlyColumn, time(ago, ""));
        outcome.put("settled_at", time(ago, ".000"));
        return this;
    }

    private void insert(String table, Map<String, String> values, int firstNumber, int count) {
        int end = firstNumber + count;
        for (int from = firstNumber; from < end; from += ROWS_PER_STATEMENT) {
            database.execute("INSERT INTO " + table + " (" + String.join(", ", values.keySet()) + ") SELECT "
                    + String.join(", ", values.values()) + " FROM ("
                    + database.numbers(from, Math.min(end, from + ROWS_PER_STATEMENT) - 1) + ") numbers");
        }
    }

    private Map<String, String> expressions(List<String> columns) {
        Map<String, String> values = new LinkedHashMap<>();
        for (String column : columns) {
            String text = stored.get(column);
            if (text != null) {
                boolean json = column.equals("payload") || column.equals("headers");
                values.put(column, json ? database.json(expression(text)) : expression(text));
            }
        }
        return values;
    }

    private String expression(String text) {
        Map<String, String> varying = Map.of(
                EVENT_ID,
                database.uuid(),
                String.valueOf(NUMBER),
                "n",
                CUSTOMER,
                customer,
                OrderPlaced.ADDRESS,
                address);
        List<String> parts = new ArrayList<>();
        int done = 0;
        for (var mark : MARKS.matcher(text).results().toList()) {
            parts.add(literal(text.substring(done, mark.start())));
            parts.add(varying.get(mark.group()));
            done = mark.end();
        }
        parts.add(literal(text.substring(done)));
        return parts.size() == 1 ? parts.get(0) : database.concat(parts);
    }

    private static String time(Duration ago, String fraction) {
        return literal(SECONDS.format(LocalDateTime.now(ZoneOffset.UTC).minus(ago)) + fraction);
    }

    private static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
