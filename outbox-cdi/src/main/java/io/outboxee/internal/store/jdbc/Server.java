package io.outboxee.internal.store.jdbc;

import io.outboxee.internal.config.ClaimStrategy;
import io.outboxee.internal.store.StoreDescription;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a database server says it is.
 *
 * @param driver LaraFly's name for this kind of server, whichever JDBC driver reaches it
 */
public record Server(String driver, String product, String version) {

    private static final Pattern NUMBERS = Pattern.compile("(\\d+)\\.(\\d+)(?:\\.(\\d+))?");

    static Server behind(Connection connection) throws SQLException {
        DatabaseMetaData about = connection.getMetaData();
        String product = about.getDatabaseProductName();
        String version = about.getDatabaseProductVersion();
        return switch (product) {
            case "PostgreSQL" -> new Server("pgsql", product, version);
            case "Microsoft SQL Server" -> new Server("sqlsrv", product, version);
            case "MySQL", "MariaDB" -> askMySqlFamily(connection);
            default -> new Server(product.toLowerCase(Locale.ROOT), product, version);
        };
    }

    // MySQL's driver calls every server MySQL, and MariaDB greets it as version 5.5.5.
    private static Server askMySqlFamily(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT VERSION()")) {
            row.next();
            String version = row.getString(1);
            return version.contains("MariaDB")
                    ? new Server("mariadb", "MariaDB", version)
                    : new Server("mysql", "MySQL", version);
        }
    }

    StoreDescription describe(ClaimStrategy strategy) {
        return new StoreDescription(driver, toString(), strategy.label());
    }

    public boolean isAtLeast(int major, int minor, int patch) {
        Matcher numbers = NUMBERS.matcher(version);
        if (!numbers.find()) {
            return false;
        }
        int[] own = {
            Integer.parseInt(numbers.group(1)),
            Integer.parseInt(numbers.group(2)),
            numbers.group(3) == null ? 0 : Integer.parseInt(numbers.group(3))
        };
        return Arrays.compare(own, new int[] {major, minor, patch}) >= 0;
    }

    @Override
    public String toString() {
        return product + " " + version;
    }
}
