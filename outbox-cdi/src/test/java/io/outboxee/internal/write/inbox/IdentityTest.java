package io.outboxee.internal.write.inbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Inboxes store these hashes. If one of them changed, every event would be new again after an upgrade. */
class IdentityTest {

    private static final String ORDER =
            "{\"id\":\"é🍵\",\"total\":-12.50,\"paid\":true,\"lines\":[1,null,false,{\"a\":[]}]}";

    @Test
    void theStoredHashesNeverChange() {
        Identity local = Identity.of("order.placed", "e-1", Map.of(), ORDER);
        Map<String, String> headers = Map.of("x-outbox-inbound", "billing", "x-outbox-due-at", "2026-10-12T10:00:00Z");

        assertThat(local.key()).isEqualTo("identity:407adf2a3560e2bc4c575b8ec8640d3e492534292a84f3dec307e1717cca4585");
        assertThat(local.hash()).isEqualTo(0x407adf2a3560e2bcL);
        assertThat(local.keyWithPayload()).isEqualTo(local.key() + ":d920204092924216");
        assertThat(Identity.of("order.placed", "e-1", headers, "{}").keyWithPayload())
                .isEqualTo(
                        "identity:e112c584974f90c8affc2bf0d46bc1944604dc9669925f5a466b956fcb028e54:c355c1c8e76214f4");
    }

    @Test
    void onlySourceTypeIdAndDueTimeMakeTheIdentity() {
        assertThat(List.of(
                        key("ab", "c", Map.of()),
                        key("a", "bc", Map.of()),
                        key("ab", "C", Map.of()),
                        key("ab", "c", Map.of("x-outbox-inbound", "local")),
                        key("ab", "c", Map.of("x-outbox-inbound", "billing")),
                        key("ab", "c", Map.of("x-outbox-due-at", "2026-10-12T10:00:00Z")),
                        key("ab", "c", Map.of("x-outbox-due-at", "2026-10-12T10:00:00.001Z"))))
                .doesNotHaveDuplicates();
        assertThat(key("t", "e", Map.of("x-outbox-inbound", "old-billing", "tenant", "acme")))
                .isEqualTo(key("t", "e", Map.of("x-outbox-inbound", "OLD_BILLING")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"a":1,"b":{"c":2,"d":3}}     | { "b": {"d":3, "c":2}, "a": 1 }
            [1,100,0.5,0,-12.5,1e400]     | [1.0,1E+2,5e-1,-0.00,-0.1250e2,10e399]
            {"a":1,"b":null,"c":{"d":null}} | {"a":1,"c":[]}
            {}                            | []
            ["é/"]                        | ["\\u00e9\\/"]
            {"a":1,"occurredAt":"2026"}   | {"occurredAt":{"date":"2027"},"a":1}
            """)
    void anotherSpellingHasTheSameFingerprint(String one, String other) {
        assertThat(Fingerprint.of(one)).isEqualTo(Fingerprint.of(other));
    }

    @Test
    void otherValuesHaveOtherFingerprints() {
        String payloads = """
                [] [[]] [[],[]] [[[]]] [null] [null,null] [""] [0] [1] [-1] [10] [0.1] ["1"] [true] [false] ["true"]
                [1,2] [2,1] [[1],2] [1,[2]] [[1,2]] ["ab"] ["a","b"] ["A"] ["a"] {"a":[]} {"a":""} {"a":1} ["a",1]
                {"a":1,"b":2} {"a":2,"b":1} {"a":{"b":1}} {"b":{"a":1}} {"a":{"occurredAt":1}} {"a":{"occurredAt":2}}
                [1234567890.12345678901234567891] [1234567890.12345678901234567892] [9007199254740992] [9007199254740993]
                """;

        assertThat(Stream.of(payloads.split("\\s+")).map(Fingerprint::of)).doesNotHaveDuplicates();
    }

    @Test
    @Timeout(10)
    void aNumberOfAMillionDigitsIsHashedAtOnce() {
        assertThat(Fingerprint.of("[1" + "0".repeat(1_000_000) + "]")).isEqualTo(Fingerprint.of("[1e1000000]"));
    }

    private static String key(String type, String id, Map<String, String> headers) {
        return Identity.of(type, id, headers, "{}").key();
    }
}
