package io.outboxee.internal.store.admin;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErrorCauseTest {

    private static final String THROWN = "send: java.io.IOException: ";

    @ParameterizedTest
    @CsvSource(delimiter = '^', quoteCharacter = '`', textBlock = """
            HTTP 503                                      ^ HTTP 503
            HTTP/1.1 422 for order 422                    ^ HTTP/1.1 422 for order #
            the server responded with 429                 ^ the server responded with 429
            503 from the gateway                          ^ 503 from the gateway
            POST /orders/17: 404 Not Found                ^ POST /orders/#: 404 Not Found
            SQLState: 40P01, status=7                     ^ SQLState: 40P01, status=7
            no mailbox <ann.lee+shop@example.org> (x)     ^ no mailbox <#> (x)
            no mailbox for zoë@example.org, sorry         ^ no mailbox for #, sorry
            order 6f1c2a9e-3b47-4d0a-9c55 costs $12       ^ order # costs $#
            """)
    void aMessageLosesIdsAndAddressesButKeepsItsStatusCode(String message, String variant) {
        assertThat(ErrorCause.of(null, THROWN + message, null).message()).isEqualTo(variant);
    }

    @Test
    void theRootCauseNamesTheGroupHoweverItIsWrapped() {
        ErrorCause plain = new ErrorCause("mail", "send", "java.io.IOException", "Smtp.send:7", "refused");

        assertThat(ErrorCause.of("mail", "send: jakarta.ejb.EJBException: java.io.IOException: refused", "Smtp.send:7"))
                .isEqualTo(plain);
        assertThat(ErrorCause.of("mail", "send: a.Wrapper: 17; caused by java.io.IOException: refused", "Smtp.send:7"))
                .isEqualTo(plain);
        assertThat(ErrorCause.of(null, "send a mail: a.B | firefly.eda.relay: too large", null))
                .isEqualTo(new ErrorCause("", "send a mail, firefly.eda.relay", "a.B", "", " | too large"));
    }

    @Test
    void aGroupIsOneSubscriptionListenerClassAndPlace() {
        ErrorCause busy = ErrorCause.of("mail", THROWN + "HTTP 503", "here");
        ErrorCause invalid = ErrorCause.of("mail", THROWN + "HTTP 422", "here");

        assertThat(invalid.groupId()).isEqualTo(busy.groupId());
        assertThat(invalid.id()).isNotEqualTo(busy.id());
        assertThat(busy.groupId())
                .isNotIn(
                        ErrorCause.of("audit", THROWN + "HTTP 503", "here").groupId(),
                        ErrorCause.of("mail", "re" + THROWN + "HTTP 503", "here")
                                .groupId(),
                        ErrorCause.of("mail", "send: a.Other: HTTP 503", "here").groupId(),
                        ErrorCause.of("mail", THROWN + "HTTP 503", "there").groupId());
    }

    @Test
    void anErrorWithNoMessageIsNotMistakenForItsWholeGroup() {
        ErrorCause bare = ErrorCause.of(null, "send: java.io.IOException", null);

        assertThat(bare.id()).isNotEqualTo(bare.groupId());
    }
}
