package io.outboxee.it.payload;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.Needs;
import io.outboxee.it.harness.OnOneServer;
import io.outboxee.it.payload.app.Events;
import io.outboxee.it.payload.app.Hearing;
import io.outboxee.it.payload.app.JacksonListeners;
import io.outboxee.it.payload.app.SecondMapper;
import io.outboxee.it.payload.app.Unreadable;
import io.outboxee.testing.JacksonPayloads;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What stops a deployment, and the payload check under {@code warn} and with Jackson. */
@Needs(Database.POSTGRESQL)
class RefusedPayloadsIT {

    private final Site site = new Site("refusing");

    @Test
    void whatTheTypesShowStopsTheDeployment() {
        assertThat(site.server.refusal(
                        site.application().with(Hearing.class, Unreadable.class).war()))
                .contains("Unreadable.chosen cannot work: at method")
                .contains("Unreadable.changed cannot work", "cannot pass a type variable")
                .contains("Unreadable.sealed cannot work: at letter")
                .contains("Letters.on cannot work", "would stay empty")
                .doesNotContain("at postage");
    }

    @Test
    @OnOneServer
    void underWarnALossIsLoggedOnceAndTheEventIsStored() {
        Application warning = site.application().config("firefly.eda.database.payload-check", "warn");
        try (var deployed = site.server.deploy(warning.with(Hearing.class).war())) {
            for (String type : List.of("Paid", "Audited", "Express")) {
                assertThat(site.fire(type)).isEqualTo("stored");
                assertThat(site.fire(type)).isEqualTo("stored");

                assertThat(site.awaitOutcome("event_type", type)).startsWith("PUBLISHED");
                assertThat(site.awaitFindings(type)).hasSize(1);
            }
            assertThat(site.lossyPayloads()).containsExactly("Audited", "Express", "Paid");
            assertThat(site.server.log()).doesNotContain(Events.SECRET);
        }
    }

    @Test
    void jacksonReadsAGenericRecordAndALossyValueIsRefused() throws SQLException {
        try (var deployed = site.server.deploy(withJackson().war())) {
            assertThat(site.fire("Changed")).isEqualTo("stored");
            assertThat(site.fire("PaidPlainly")).isEqualTo("stored");
            assertThat(site.fire("Paid"))
                    .contains("was not stored", "at payment", "@JsonTypeInfo")
                    .doesNotContain(Events.SECRET);

            site.awaitHeard("Changed[value=Address[street=Mill Lane]]");
            assertThat(site.sql("SELECT payload FROM firefly_eda_outbox WHERE event_type = 'Paid'"))
                    .containsExactly("{\"payment\":{\"cents\":100}}");
        }
    }

    @Test
    @OnOneServer
    void aSecondMapperStopsTheDeployment() {
        assertThat(site.server.refusal(withJackson().with(SecondMapper.class).war()))
                .contains("There are several PayloadMapper beans", "SecondMapper");
    }

    private Application withJackson() {
        return site.application()
                .with(JacksonPayloads.class, JacksonListeners.class)
                .withLibrariesOf(ObjectMapper.class, JsonParser.class, JsonProperty.class, JavaTimeModule.class);
    }
}
