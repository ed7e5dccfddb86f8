package io.outboxee.it.relay;

import io.outboxee.Inbox;
import io.outboxee.it.relay.app.Journal;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSDestinationDefinition;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** The receiving side, as the manual shows it. */
@JMSDestinationDefinition(name = "java:/jms/billing", interfaceName = "jakarta.jms.Queue", destinationName = "billing")
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destinationLookup", propertyValue = "java:/jms/billing"),
            @ActivationConfigProperty(propertyName = "maxSession", propertyValue = "1")
        })
public class Billing implements MessageListener {

    @Inject
    Inbox inbox;

    @Inject
    Journal journal;

    @Override
    public void onMessage(Message message) {
        try {
            String eventId = message.getStringProperty("event_id");
            if (inbox.firstTime("billing", eventId)) {
                journal.note("billed " + eventId + " " + message.getBody(String.class));
            }
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }
}
