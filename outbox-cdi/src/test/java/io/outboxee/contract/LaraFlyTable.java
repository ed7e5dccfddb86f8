package io.outboxee.contract;

import io.outboxee.testing.TestDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Creates the table as LaraFly's migrations leave it. {@code -Dlarafly.tables=folder} takes dumps of them instead. */
final class LaraFlyTable {

    private LaraFlyTable() {}

    static void create(Db db, boolean withLeases) {
        String folder = System.getProperty("larafly.tables");
        (folder == null ? statements(db.kind, withLeases) : dump(Path.of(folder), db.kind, withLeases))
                .forEach(db::update);
    }

    private static List<String> statements(TestDatabase kind, boolean withLeases) {
        Types types = typesOf(kind);
        List<String> columns = new ArrayList<>(List.of(
                "id " + types.id,
                "destination " + types.string(255) + " NOT NULL",
                "channel " + types.string(63) + " NOT NULL",
                "event_type " + types.string(255) + " NOT NULL",
                "payload " + types.json + " NOT NULL",
                "headers " + types.json + " NOT NULL",
                "transaction_id " + types.string(255),
                "status " + types.string(255) + " NOT NULL DEFAULT 'PENDING'",
                "attempts " + (kind.isMySqlFamily() ? "INT UNSIGNED" : "INTEGER") + " NOT NULL DEFAULT '0'",
                "error_message " + types.text,
                "created_at " + types.time + " NOT NULL DEFAULT CURRENT_TIMESTAMP",
                "processed_at " + types.time + " NULL",
                "failed_at " + types.time + " NULL"));
        List<String> statements = new ArrayList<>(
                List.of(index("pending", "status, created_at"), index("channel_status", "channel, status")));
        if (withLeases) {
            columns.addAll(List.of("claimed_by " + types.string(100), "claimed_until " + types.leaseTime));
            statements.add(index("claim", "status, claimed_until"));
        }
        String options = kind.isMySqlFamily() ? " DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci" : "";
        statements.add(0, "CREATE TABLE firefly_eda_outbox (" + String.join(", ", columns) + ")" + options);
        return statements;
    }

    private static String index(String purpose, String columns) {
        return "CREATE INDEX firefly_eda_outbox_" + purpose + "_idx ON firefly_eda_outbox (" + columns + ")";
    }

    private static Types typesOf(TestDatabase kind) {
        return switch (kind) {
            case POSTGRESQL ->
                new Types("BIGSERIAL PRIMARY KEY", "VARCHAR(%d)", "JSON", "TEXT", "TIMESTAMP(0)", "TIMESTAMP(3)");
            case SQLITE ->
                new Types("INTEGER PRIMARY KEY AUTOINCREMENT", "VARCHAR", "TEXT", "TEXT", "DATETIME", "DATETIME");
            case SQLSERVER ->
                new Types(
                        "BIGINT IDENTITY PRIMARY KEY",
                        "NVARCHAR(%d)",
                        "NVARCHAR(MAX)",
                        "NVARCHAR(MAX)",
                        "DATETIME",
                        "DATETIME2(3)");
            default ->
                new Types(
                        "BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY",
                        "VARCHAR(%d)",
                        "JSON",
                        "TEXT",
                        "TIMESTAMP",
                        "DATETIME(3)");
        };
    }

    private static List<String> dump(Path folder, TestDatabase kind, boolean withLeases) {
        String name = kind.name().toLowerCase(Locale.ROOT).replace("57", "") + (withLeases ? "" : "-before-leases");
        try {
            String script = Files.readString(folder.resolve(name + ".sql")).replaceAll("--.*", "");
            return Arrays.stream(script.split(";"))
                    .filter(sql -> !sql.isBlank())
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private record Types(String id, String varchar, String json, String text, String time, String leaseTime) {
        String string(int length) {
            return varchar.formatted(length);
        }
    }
}
