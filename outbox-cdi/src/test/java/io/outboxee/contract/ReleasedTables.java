package io.outboxee.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.testing.TestDatabase;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Collectors;

/** Tables and rows as the releases wrote them. All is plain SQL, so that no change to today's code can change it. */
final class ReleasedTables {

    /** The start of each released file's SHA-256. */
    private static final Map<String, String> FORMAT_1 = Map.ofEntries(
            Map.entry("mysql/V1__outbox.sql", "d2061e8b673f5781"),
            Map.entry("mysql/V2__leases.sql", "d609c9271d607f1f"),
            Map.entry("mysql/V3__keys_and_inbox.sql", "9b19e5822393c2b0"),
            Map.entry("postgresql/V1__outbox.sql", "deee2bff66e526a5"),
            Map.entry("postgresql/V2__leases.sql", "15c11ace47aeb678"),
            Map.entry("postgresql/V3__keys_and_inbox.sql", "be922aa6ccf1ef0a"),
            Map.entry("sqlite/V1__outbox.sql", "af150381261e1fff"),
            Map.entry("sqlite/V2__leases.sql", "e9816fc6ea3cb71c"),
            Map.entry("sqlite/V3__keys_and_inbox.sql", "faddca42b203efbc"),
            Map.entry("sqlserver/V1__outbox.sql", "e455e2fb2f083a39"),
            Map.entry("sqlserver/V2__leases.sql", "0270e4230325f0e0"),
            Map.entry("sqlserver/V3__keys_and_inbox.sql", "10de2b4e78f54208"),
            Map.entry("standard/V1__tables.sql", "86c61cbc9e2bf85a"));

    private static final Map<String, String> FORMAT_2 = Map.of(
            "mysql/V4__subscriptions.sql", "39284daed3d53fda",
            "postgresql/V4__subscriptions.sql", "10b33dee1a44da7a",
            "sqlite/V4__subscriptions.sql", "1188d8572b0dca81",
            "sqlserver/V3_1__covering_indexes.sql", "b63bf4c1c3ddf112",
            "sqlserver/V4__subscriptions.sql", "4d8fdf8382c5c058",
            "standard/V4__subscriptions.sql", "4b3fd15a4020e7bb");

    static final String PUBLISHED = "status = 'PUBLISHED', processed_at = CURRENT_TIMESTAMP,"
            + " settled_at = '2026-10-12 09:00:01.000', delivery = NULL";

    private final Db db;

    private ReleasedTables(Db db) {
        this.db = db;
    }

    static ReleasedTables ofFormat1(Db db) throws IOException, NoSuchAlgorithmException {
        return new ReleasedTables(db).create(FORMAT_1);
    }

    static ReleasedTables ofFormat2(Db db) throws IOException, NoSuchAlgorithmException {
        return ofFormat1(db).create(FORMAT_2);
    }

    /** The release's insert, then what its engine did to the row. */
    void write(String eventId, String key, String state) {
        db.update(
                "INSERT INTO firefly_eda_outbox (destination, channel, event_type, payload, headers, transaction_id,"
                        + " event_id, partition_key, delivery, stored_at) VALUES ('orders', 'firefly_eda_events',"
                        + " 'order.placed', '{\"total\":12.5}', " + db.jsonParameter() + ", 'c-1', ?, ?,"
                        + " '{\"v\":1,\"listened\":true}', '2026-10-12 09:00:00.125')",
                "{\"x-correlation-id\":\"c-1\"" + (key == null ? "" : ",\"partition_key\":\"" + key + "\"") + "}",
                eventId,
                key);
        db.update("UPDATE firefly_eda_outbox SET " + state + " WHERE event_id = ?", eventId);
    }

    /** A row that has been passed on to one subscription, and what was done to the copy since. */
    void route(String eventId, String key, String subscription, String subscriber, String state) {
        write(eventId, key, PUBLISHED);
        db.update(copy("", "", eventId, subscription, subscriber));
        db.update("UPDATE firefly_eda_deliveries SET " + state + " WHERE event_id = ?", eventId);
    }

    /** A backfill's copy, whose id is the outbox row's plus the backfill's negative offset. */
    void backfill(String eventId, String subscription, String subscriber, long offset) {
        String insert = copy("id, ", (id(eventId) + offset) + ", ", eventId, subscription, subscriber);
        String ownIds = "SET IDENTITY_INSERT firefly_eda_deliveries ";
        db.update(db.kind == TestDatabase.SQLSERVER ? ownIds + "ON; " + insert + "; " + ownIds + "OFF" : insert);
    }

    private static String copy(String idColumn, String id, String eventId, String subscription, String subscriber) {
        String copied = "destination, event_type, payload, headers, event_id, partition_key, stored_at";
        return "INSERT INTO firefly_eda_deliveries (" + idColumn
                + "subscription, outbox_id, status, attempts, delivery, "
                + copied + ") SELECT " + id + "'" + subscription + "', id, 'PENDING', 0, '{\"v\":1,\"for\":[\""
                + subscriber
                + "\"]}', " + copied + " FROM firefly_eda_outbox WHERE event_id = '" + eventId + "'";
    }

    /** A subscription whose subscribers want every type, and whose nodes stopped a few minutes ago. */
    void register(String application, String subscription, String... subscribers) {
        String listeners = Arrays.stream(subscribers)
                .map(id -> "{\"id\":\"" + id + "\",\"types\":[\"*\"],\"registered\":\"2026-10-12T08:00:00.250Z\","
                        + "\"seen\":\"2026-10-12T09:25:00.250Z\"}")
                .collect(Collectors.joining(",", "[", "]"));
        db.update(
                "INSERT INTO firefly_eda_subscriptions (name, application, listeners, last_seen, revision)"
                        + " VALUES (?, ?, ?, '2026-10-12 09:25:00.250', 1020)",
                subscription,
                application,
                listeners);
    }

    void enterInInbox(String subscriber, String eventId) {
        db.update(
                "INSERT INTO firefly_eda_inbox (subscriber, event_id, processed_at)"
                        + " VALUES (?, ?, '2026-10-12 09:00:00.500')",
                subscriber,
                eventId);
    }

    long id(String eventId) {
        return Long.parseLong(db.column("SELECT id FROM firefly_eda_outbox WHERE event_id = ?", eventId)
                .get(0));
    }

    private ReleasedTables create(Map<String, String> files) throws IOException, NoSuchAlgorithmException {
        String folder = switch (db.kind) {
            case SQLITE -> "sqlite/";
            case H2 -> "standard/";
            case POSTGRESQL -> "postgresql/";
            case MARIADB, MYSQL, MYSQL57 -> "mysql/";
            case SQLSERVER -> "sqlserver/";
        };
        for (String file : files.keySet().stream().sorted().toList()) {
            String ddl = released(file, files.get(file));
            if (file.startsWith(folder)) {
                Arrays.stream(ddl.replaceAll("(?m)--.*$", "").split(";"))
                        .filter(statement -> !statement.isBlank())
                        .forEach(db::update);
            }
        }
        return this;
    }

    private static String released(String file, String checksum) throws IOException, NoSuchAlgorithmException {
        try (InputStream in = ReleasedTables.class.getResourceAsStream("/io/outboxee/schema/" + file)) {
            assertThat(in).as("the released file %s", file).isNotNull();
            byte[] ddl = in.readAllBytes();
            assertThat(HexFormat.of()
                            .formatHex(MessageDigest.getInstance("SHA-256").digest(ddl)))
                    .as("%s is released and must not change; add another file", file)
                    .startsWith(checksum);
            return new String(ddl, UTF_8);
        }
    }
}
