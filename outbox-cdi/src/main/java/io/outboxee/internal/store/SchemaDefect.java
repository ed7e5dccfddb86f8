package io.outboxee.internal.store;

/**
 * Something about the tables that only an administrator can mend.
 *
 * @param remedy one SQL statement
 * @param stopsWrites false if it only makes delivery slower
 */
public record SchemaDefect(String problem, String remedy, boolean stopsWrites) {

    public SchemaDefect(String problem, String remedy) {
        this(problem, remedy, true);
    }

    @Override
    public String toString() {
        return problem + ". Run: " + remedy + ";";
    }
}
