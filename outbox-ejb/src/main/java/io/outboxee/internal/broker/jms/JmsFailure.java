package io.outboxee.internal.broker.jms;

import io.outboxee.internal.log.LogText;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ResourceAllocationException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** What a failed send means. JMS says little about it, so much stays unknown. */
enum JmsFailure {
    /** Artemis already has a message with this event id. */
    DUPLICATE,
    REFUSAL,
    OUTAGE,
    UNKNOWN;

    // By name, as a server's own Artemis client is hidden from the application.
    private static final String ARTEMIS_DUPLICATE = "ActiveMQDuplicateIdException";
    private static final String ARTEMIS_DISK = "ActiveMQIOErrorException";
    private static final String ARTEMIS_BAD_CREDENTIALS = "AMQ229031";
    private static final String ARTEMIS_HEADERS_TOO_LARGE = "AMQ219022";
    private static final Set<String> ARTEMIS_REFUSALS = Set.of(
            "ActiveMQAddressDoesNotExistException",
            "ActiveMQAddressFullException",
            "ActiveMQInterceptorRejectedPacketException",
            "ActiveMQNonExistentQueueException",
            "ActiveMQSecurityException");

    static JmsFailure of(JMSException failure) {
        List<Throwable> causes = new ArrayList<>(LogText.causes(failure));
        if (failure.getLinkedException() != null) {
            causes.add(failure.getLinkedException());
        }
        if (causes.stream().anyMatch(cause -> nameOf(cause).equals(ARTEMIS_DUPLICATE))) {
            return DUPLICATE;
        }
        String message = String.valueOf(failure.getMessage());
        if (message.contains(ARTEMIS_BAD_CREDENTIALS)
                || causes.stream().anyMatch(cause -> nameOf(cause).equals(ARTEMIS_DISK))) {
            return OUTAGE;
        }
        boolean refused =
                message.contains(ARTEMIS_HEADERS_TOO_LARGE) || causes.stream().anyMatch(JmsFailure::refuses);
        return refused ? REFUSAL : UNKNOWN;
    }

    private static boolean refuses(Throwable cause) {
        return cause instanceof InvalidDestinationException
                || cause instanceof JMSSecurityException
                || cause instanceof MessageFormatException
                || cause instanceof ResourceAllocationException
                || ARTEMIS_REFUSALS.contains(nameOf(cause));
    }

    private static String nameOf(Throwable cause) {
        return cause.getClass().getSimpleName();
    }
}
