package io.outboxee.it.shop;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.it.harness.Database;
import io.outboxee.servers.Http;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Requests as people really type them. */
@ArquillianTest
class ShopInputIT {

    @Deployment(testable = false)
    static WebArchive deployment() {
        return Shop.war(Database.SQLITE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                                     | the body is not valid JSON
            {"lines":[                                             | the body is not valid JSON
            {"lines":[{"sku":"a","quantity":1}]} {}                | the body is not valid JSON
            {"lines":[{"sku":"a","quantity":1,"quantity":2}]}      | 'quantity'
            {"lines":[{"sku":"a","quantity":1,"Quantity":2}]}      | lines[0].quantity is given twice
            []                                                     | the body must be a JSON object
            {}                                                     | lines is missing
            {"lines":[]}                                           | lines must be an array of 1 to 100 items
            {"lines":[null]}                                       | lines[0] must be a JSON object
            {"lines":[{"quantity":1}]}                             | lines[0].sku is missing
            {"lines":[{"sku":"a b","quantity":1}]}                 | lines[0].sku must be text
            {"lines":[{"sku":"a","quantity":1},{"sku":"b"}]}       | lines[1].quantity is missing
            {"lines":[{"sku":"a","quantity":0}]}                   | lines[0].quantity must be a whole number from 1
            {"lines":[{"sku":"a","quantity":1.5}]}                 | lines[0].quantity must be a whole number from 1
            {"lines":[{"sku":"a","quantity":"2.000"}]}             | lines[0].quantity must be a whole number from 1
            {"lines":[{"sku":"a","quantity":4294967297}]}          | lines[0].quantity must be a whole number from 1
            """)
    void aBadOrderIsRefusedWithItsCause(String body, String cause) {
        Http.Answer answer = Http.post(Shop.uri("orders"), body);

        assertThat(answer.status()).isEqualTo(400);
        assertThat(answer.json().getString("error")).contains(cause);
    }

    @Test
    void caseSpacesQuotesAndContentTypeDoNotMatter() {
        Shop.restock("Green-Tea", 10);

        // As curl sends it when no header is given.
        Http.Answer answer = Http.send(
                HttpRequest.newBuilder(Shop.uri("orders"))
                        .header("Content-Type", "application/x-www-form-urlencoded")
                        .POST(
                                BodyPublishers.ofString(
                                        "\uFEFF{\"Lines\":[{\"SKU\":\" GREEN-tea \",\"quantity\":\"2\"},{\"sku\":\"green-tea\",\"quantity\":1.0}]}\r\n")));

        assertThat(Shop.outcome(answer.json().getString("id"))).isEqualTo("RESERVED");
        Shop.assertStock("green-tea", 7, 3);
    }

    @Test
    void badStockChangesNothing() {
        Shop.restock("rice", 4);

        Http.Answer answer = Http.put(Shop.uri("stock/rice"), "{\"available\":-1}");

        assertThat(answer.status()).isEqualTo(400);
        assertThat(answer.body()).contains("available must be a whole number from 0");
        Shop.assertStock("rice", 4, 0);
    }

    @Test
    void aHugeBodyIsRefused() {
        assertThat(Http.post(Shop.uri("orders"), " ".repeat(70_000)).status()).isEqualTo(413);
    }

    @Test
    void whatDoesNotExistIsNotFound() {
        assertThat(Http.get(Shop.uri("stock/nothing")).status()).isEqualTo(404);
        assertThat(Http.get(Shop.uri("orders/nothing")).status()).isEqualTo(404);
    }
}
