package io.outboxee.it.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.TestServer;
import io.outboxee.servers.Build;
import io.outboxee.servers.Http;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/** The example's WAR, and its routes as a customer calls them. */
final class Shop {

    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final String CONFIG = "WEB-INF/classes/META-INF/microprofile-config.properties";

    private Shop() {}

    /** The WAR as built, but for the name of its data source: the shared server has one for each database. */
    static WebArchive war(Database database) {
        WebArchive war =
                ShrinkWrap.createFromZipFile(WebArchive.class, Build.shopWar().toFile());
        edit(war, CONFIG, text -> text.replace("jdbc/shop", database.jndiName()));
        edit(war, "WEB-INF/classes/META-INF/persistence.xml", text -> text.replace("jdbc/shop", database.jndiName()));
        return war;
    }

    static void edit(WebArchive war, String path, UnaryOperator<String> change) {
        try (InputStream file = war.get(path).getAsset().openStream()) {
            String text = new String(file.readAllBytes(), StandardCharsets.UTF_8);
            war.delete(path);
            war.add(new StringAsset(change.apply(text)), path);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static URI uri(String path) {
        return TestServer.get().uri("/shop/" + path);
    }

    static void restock(String sku, int available) {
        Http.Answer answer = Http.put(uri("stock/" + sku), "{\"available\":" + available + "}");
        assertThat(answer.status()).as(answer.body()).isEqualTo(200);
    }

    static void assertStock(String sku, int available, int reserved) {
        assertThat(Http.get(uri("stock/" + sku)).body())
                .isEqualTo("{\"sku\":\"%s\",\"available\":%d,\"reserved\":%d}", sku, available, reserved);
    }

    static String line(String sku, int quantity) {
        return "{\"sku\":\"" + sku + "\",\"quantity\":" + quantity + "}";
    }

    /** Gives the order's id. */
    static String order(String... lines) {
        Http.Answer answer = Http.post(uri("orders"), "{\"lines\":[" + String.join(",", lines) + "]}");
        assertThat(answer.status()).as(answer.body()).isEqualTo(201);
        assertThat(answer.json().getString("status")).isEqualTo("CONFIRMED");
        return answer.json().getString("id");
    }

    /** Waits for the order to leave CONFIRMED, and gives its status. */
    static String outcome(String order) {
        return await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .until(
                        () -> Http.get(uri("orders/" + order)).json().getString("status"),
                        status -> !status.equals("CONFIRMED"));
    }
}
