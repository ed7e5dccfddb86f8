package io.outboxee.internal.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.config.TestConfig;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PersistenceUnitsTest {

    private static final String CONNECTION = "firefly.eda.database.connection";

    @TempDir
    Path folder;

    @Test
    void eachKindOfUnitHasTheDataSourceThatTheServerGivesIt() throws IOException {
        PersistenceUnits units = modules("""
                <persistence-unit name="named"><jta-data-source> jdbc/shop </jta-data-source></persistence-unit>
                <persistence-unit name="bare"/>
                <!-- <persistence-unit name="old"><jta-data-source>jdbc/old</jta-data-source></persistence-unit> -->
                <persistence-unit name="local" transaction-type="RESOURCE_LOCAL"/>
                <persistence-unit name="overridden"><jta-data-source>jdbc/a</jta-data-source><properties>
                  <property name="jakarta.persistence.jtaDataSource" value="java:/jdbc/shop"/>
                </properties></persistence-unit>
                """);

        assertThat(units.dataSourceOf("named")).contains("jdbc/shop");
        assertThat(units.dataSourceOf("bare")).contains("java:comp/DefaultDataSource");
        assertThat(units.dataSourceOf("local")).isEmpty();
        assertThat(units.dataSources()).containsExactly("jdbc/shop", "java:comp/DefaultDataSource");
    }

    @Test
    void modulesThatAgreeNeedNoKey() throws IOException {
        OutboxConfig config = config(modules(unit("java:/jdbc/shop"), unit("jdbc/shop")));

        assertThat(config.connections()).containsExactly("java:/jdbc/shop");
        assertThat(config.connection("jdbc/shop")).isEqualTo("java:/jdbc/shop");
    }

    @Test
    void modulesThatDisagreeNeedAKey() throws IOException {
        PersistenceUnits units = modules(unit("jdbc/shop"), unit("java:/jdbc/audit"));

        assertThatThrownBy(() -> config(units)).hasMessageContainingAll(CONNECTION, "jdbc/shop, java:/jdbc/audit");
        assertThat(units.dataSourceOf("unit")).isEmpty();
        assertThat(config(units, CONNECTION + "=jdbc/other").connections()).containsExactly("jdbc/other");
        assertThat(config(units, "firefly.eda.database.extra-connections=jdbc/audit")
                        .connections())
                .containsExactly("jdbc/shop", "jdbc/audit");
    }

    @Test
    void withoutAUnitOnlyMemoryNeedsNoKey() throws IOException {
        PersistenceUnits none = modules();

        assertThatThrownBy(() -> config(none)).hasMessageContainingAll(CONNECTION, "no JTA persistence unit");
        assertThat(config(none, "firefly.eda.provider=memory").connections()).hasSize(1);
    }

    private static OutboxConfig config(PersistenceUnits units, String... keys) {
        return OutboxConfig.read(TestConfig.settings(Map.of(), keys), units.dataSources());
    }

    private static String unit(String dataSource) {
        return "<persistence-unit name='unit'><jta-data-source>" + dataSource + "</jta-data-source></persistence-unit>";
    }

    private PersistenceUnits modules(String... units) throws IOException {
        List<ClassLoader> loaders = new ArrayList<>();
        for (String unit : units) {
            Path module = folder.resolve("module" + loaders.size());
            Files.writeString(
                    Files.createDirectories(module.resolve("META-INF")).resolve("persistence.xml"),
                    "<persistence xmlns='https://jakarta.ee/xml/ns/persistence'>" + unit + "</persistence>");
            loaders.add(new URLClassLoader(new URL[] {module.toUri().toURL()}, null));
        }
        return PersistenceUnits.seenBy(loaders);
    }
}
