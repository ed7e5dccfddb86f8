package io.outboxee.benchmark.app;

import io.outboxee.benchmark.app.Messages.Specimen;
import io.outboxee.internal.config.OutboxConfig;
import jakarta.annotation.PostConstruct;
import jakarta.ejb.Stateless;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import javax.sql.DataSource;

/** The business transaction: one order row, and its events. */
@Stateless
public class Checkout {

    public static final String ORDERS = "orders";

    private static final Jsonb JSONB = JsonbBuilder.create();
    private static final DateTimeFormatter UTC = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT);

    private final DataSource dataSource = Pools.named(Pools.OURS);

    @Inject
    Event<OrderPlaced> placed;

    @Inject
    OutboxConfig config;

    @Inject
    Axon axon;

    private String outboxInsert;

    @PostConstruct
    void prepare() {

        boolean typed = Pools.productOf(dataSource).equals("PostgreSQL");
        outboxInsert = "INSERT INTO " + config.store().table()
                + " (destination, channel, event_type, headers, delivery, event_id, payload, stored_at) VALUES"
                + " ('cqrs.events', 'firefly_eda_events', '" + OrderPlaced.TYPE + "', '{}',"
                + " '{\"v\":1,\"listened\":true}', ?, "
                + (typed ? "CAST(? AS json), CAST(? AS timestamp))" : "?, ?)");
    }

    public void place(int firstNumber, int events) throws SQLException {
        try (Connection connection = dataSource.getConnection()) {
            insertOrder(connection, firstNumber);
        }
        for (int i = 0; i < events; i++) {
            placed.fire(OrderPlaced.now(firstNumber + i));
        }
    }

    /** An order and one event, whose delay counts from when the transaction was due. */
    public void sell(int number, Instant due) throws SQLException {
        try (Connection connection = dataSource.getConnection()) {
            insertOrder(connection, number);
        }
        placed.fire(OrderPlaced.keyed(number, due));
    }

    public void sellWithAxon(int number, Instant due) throws SQLException {
        try (Connection connection = dataSource.getConnection()) {
            insertOrder(connection, number);
        }
        axon.publish(OrderPlaced.keyed(number, due));
    }

    /** The same rows without the library: one batch, on the connection that is already open. */
    public void placeByHand(int firstNumber, int events) throws SQLException {
        try (Connection connection = dataSource.getConnection()) {
            insertOrder(connection, firstNumber);
            String now = UTC.format(LocalDateTime.now(ZoneOffset.UTC));
            try (PreparedStatement insert = connection.prepareStatement(outboxInsert)) {
                for (int i = 0; i < events; i++) {
                    OrderPlaced event = OrderPlaced.now(firstNumber + i);
                    insert.setString(1, event.eventId());
                    insert.setString(2, JSONB.toJson(event));
                    insert.setString(3, now);
                    insert.addBatch();
                }
                insert.executeBatch();
            }
        }
    }

    public void store(Specimen wanted) {
        placed.fire(OrderPlaced.of(wanted.eventId(), wanted.number(), wanted.ordered(), wanted.customer()));
    }

    private static void insertOrder(Connection connection, int number) throws SQLException {
        try (PreparedStatement insert =
                connection.prepareStatement("INSERT INTO " + ORDERS + " (number, address) VALUES (?, ?)")) {
            insert.setInt(1, number);
            insert.setString(2, OrderPlaced.ADDRESS);
            insert.executeUpdate();
        }
    }
}
