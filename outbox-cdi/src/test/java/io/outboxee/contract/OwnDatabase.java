package io.outboxee.contract;

import io.outboxee.internal.config.ClaimStrategy;
import io.outboxee.internal.config.SchemaMode;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.testing.TestClock;
import io.outboxee.testing.TestDatabase;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** A test that every database must pass, and that starts with no tables at all. */
@ParameterizedClass(name = "{0}")
@MethodSource("io.outboxee.contract.Target#databases")
abstract class OwnDatabase {

    final TestClock clock = new TestClock();

    @Parameter
    TestDatabase kind;

    Db db;

    @BeforeEach
    void createDatabase() {
        db = new Db(kind);
    }

    @AfterEach
    void dropDatabase() {
        if (db != null) {
            db.close();
        }
    }

    TestNode node(Subscriber... listeners) {
        TestNode node = new TestNode(db.pool, ClaimStrategy.AUTO, clock, listeners);
        node.schema = SchemaMode.MIGRATE;
        return node;
    }
}
