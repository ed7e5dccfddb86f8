package io.outboxee.it.harness;

import io.outboxee.servers.Pool;
import io.outboxee.testing.TestDatabase;
import java.util.Locale;

/** The data sources of the shared server. Each has a database of its own, emptied before each test class. */
public enum Database {
    SQLITE(TestDatabase.SQLITE),
    POSTGRESQL(TestDatabase.POSTGRESQL),
    SECOND_POSTGRESQL(TestDatabase.POSTGRESQL),
    POSTGRESQL_XA(TestDatabase.POSTGRESQL),
    SECOND_POSTGRESQL_XA(TestDatabase.POSTGRESQL),
    /** The server reaches it through {@link TestServer#proxy()}; {@link TestServer#connect} does not. */
    PROXIED_POSTGRESQL(TestDatabase.POSTGRESQL),
    /** Its pool joins no JTA transaction. */
    UNENLISTED_POSTGRESQL(TestDatabase.POSTGRESQL, Pool.Fault.JOINS_NO_TRANSACTION),
    /** Its pool has several connections, whose transactions take the write lock as they begin. */
    CROWDED_SQLITE(TestDatabase.SQLITE, Pool.Fault.SEVERAL_IMMEDIATE_CONNECTIONS),
    MARIADB(TestDatabase.MARIADB),
    MYSQL(TestDatabase.MYSQL),
    MYSQL57(TestDatabase.MYSQL57),
    SQLSERVER(TestDatabase.SQLSERVER);

    final TestDatabase kind;

    final Pool.Fault fault;

    Database(TestDatabase kind) {
        this(kind, Pool.Fault.NONE);
    }

    Database(TestDatabase kind, Pool.Fault fault) {
        this.kind = kind;
        this.fault = fault;
    }

    /** Such as {@code jdbc/second_postgresql}. */
    public String jndiName() {
        return "jdbc/" + poolName();
    }

    String poolName() {
        return name().toLowerCase(Locale.ROOT);
    }

    String service() {
        return kind.name().toLowerCase(Locale.ROOT);
    }

    boolean isXa() {
        return name().endsWith("_XA");
    }
}
