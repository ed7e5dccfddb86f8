package io.outboxee.it.crash;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** On PostgreSQL, holds every transaction that makes copies open, with its copies made, until it is closed. */
final class CopyTrap implements AutoCloseable {

    private final Connection holder;

    CopyTrap(Ledger.Connections connections) throws SQLException {
        holder = connections.open();
        try (Statement statement = holder.createStatement()) {
            statement.execute("""
                    CREATE OR REPLACE FUNCTION crash_trap() RETURNS trigger LANGUAGE plpgsql
                        AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END';
                    DROP TRIGGER IF EXISTS crash_trap ON %1$s;
                    CREATE TRIGGER crash_trap AFTER INSERT ON %1$s FOR EACH ROW EXECUTE FUNCTION crash_trap()
                    """.formatted(Ledger.COPIES));
            // Granted only once all who have passed the trigger are done.
            statement.execute("SELECT pg_advisory_lock(1)");
        }
    }

    @Override
    public void close() throws SQLException {
        holder.close();
    }
}
