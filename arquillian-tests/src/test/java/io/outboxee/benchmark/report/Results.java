package io.outboxee.benchmark.report;

import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A folder with a file for each measure and database. A later run replaces just the pieces that it measures. */
public record Results(Path folder) {

    static final List<String> DATABASES = List.of("PostgreSQL", "MySQL", "MariaDB", "SQLite");

    private static final Jsonb JSONB = JsonbBuilder.create();

    public void save(Piece piece) throws IOException {
        Files.createDirectories(folder);
        Files.writeString(file(piece.measure(), piece.database()), JSONB.toJson(piece));
    }

    /** Writes {@code results.md} and {@code performance.svg} from all pieces, and returns the former's text. */
    public String report(List<Wanted> measures) throws IOException {
        List<Piece> pieces = new ArrayList<>();
        List<String> missing = new ArrayList<>();
        for (Wanted measure : measures) {
            for (String database : DATABASES) {
                Path file = file(measure.name(), database);
                if (Files.exists(file)) {
                    pieces.add(JSONB.fromJson(Files.readString(file), Piece.class));
                } else if (measure.onEveryDatabase() || database.equals(DATABASES.get(0))) {
                    missing.add(measure.name() + " on " + database);
                }
            }
        }
        String table = Table.of(pieces, missing);
        Files.createDirectories(folder);
        Files.writeString(folder.resolve("results.md"), table);
        Files.writeString(folder.resolve("performance.svg"), Chart.of(pieces));
        return table;
    }

    private Path file(String measure, String database) {
        return folder.resolve(measure + "-" + database.toLowerCase(Locale.ROOT) + ".json");
    }

    /** A measure that a whole report has, on PostgreSQL at least. */
    public record Wanted(String name, boolean onEveryDatabase) {}
}
