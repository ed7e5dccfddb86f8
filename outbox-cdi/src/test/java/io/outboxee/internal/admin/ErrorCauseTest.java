package io.outboxee.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class ErrorCauseTest {

    private static final String THROWN = "send: java.io.IOException: ";

    @Test
    void aNameAnAddressOrAQuotationIsOneWord() {
        assertThat(ErrorCause.of(null, THROWN + "No Zoë O'Neil at <z.o+shop@example.org>: \"not here\"", null)
                        .words())
                .filteredOn(word -> !word.isBlank())
                .containsExactly("No", "Zoë O'Neil", "at", "<", "z.o+shop@example.org", ">", ":", "\"not here\"");
    }

    @Test
    void aRootCauseWithoutAMessageHasThatOfItsWrapper() {
        assertThat(ErrorCause.of(null, "send: a.Wrapper: no answer; caused by java.io.EOFException", null))
                .isEqualTo(new ErrorCause("", "send", "java.io.EOFException", "", "no answer"));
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
        assertThat(invalid.isOf(busy.variantId(new TreeMap<>()))).isFalse();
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

        assertThat(bare.variantId(new TreeMap<>())).isNotEqualTo(bare.groupId());
    }
}
