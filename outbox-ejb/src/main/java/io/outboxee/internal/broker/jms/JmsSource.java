package io.outboxee.internal.broker.jms;

import io.outboxee.internal.broker.BrokerSettings;
import io.outboxee.internal.config.InboundConfig;
import io.outboxee.internal.config.Key;
import io.outboxee.internal.inbound.InboundMessage;
import io.outboxee.internal.inbound.InboundSource;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.platform.payara.Enlistment;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Session;
import jakarta.transaction.Status;
import jakarta.transaction.UserTransaction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One consumer of a queue. Each batch is received in a transaction, whose commit acknowledges it.
 *
 * <p>A server's pool may allow no transaction of the session's own, and would then acknowledge each message as it hands
 * it over. There a batch is received in a JTA transaction, on a connection borrowed for it. The database is no part of
 * that transaction, as the rows are stored on another thread.
 */
public abstract class JmsSource implements InboundSource {

    private static final int BATCH = 500;

    private final String queue;
    private final UserTransaction jta;
    private boolean needsJta;
    private @Nullable Connection connection;
    private @Nullable Session session;
    private @Nullable MessageConsumer consumer;
    private @Nullable Unstorable unstorable;

    JmsSource(InboundConfig config, UserTransaction jta) {
        queue = config.source().text().replaceFirst("(?i)^queue://", "");
        if (queue.isEmpty() || queue.contains(",") || queue.contains("://")) {
            throw config.source()
                    .mustBe("one queue. Give each queue an inbound name of its own, and for a topic, name a durable"
                            + " queue that the broker fills from it");
        }
        this.jta = jta;
    }

    /** On a connection factory of the server. */
    public static JmsSource of(InboundConfig config, BrokerSettings settings, UserTransaction jta) {
        ConnectionFactory found = JmsDownstream.factory(settings);
        return new JmsSource(config, jta) {
            @Override
            ConnectionFactory factory() {
                return found;
            }
        };
    }

    abstract ConnectionFactory factory();

    @Override
    public final List<InboundMessage> poll(Duration wait) throws Exception {
        if (consumer == null && !needsJta) {
            needsJta = !subscribe();
        }
        List<InboundMessage> messages = needsJta ? receiveInJta(wait) : receive(wait);
        if (messages.isEmpty()) {
            // It ends the transaction, and shows that the broker still answers.
            acknowledge();
        }
        return messages;
    }

    private List<InboundMessage> receiveInJta(Duration wait) throws Exception {
        jta.begin();
        return Enlistment.around(() -> {
            if (!subscribe()) {
                throw new JMSException("The factory of " + Key.JMS_CONNECTION_FACTORY + " allows no transaction, so a"
                        + " message would be acknowledged before it is stored");
            }
            return receive(wait);
        });
    }

    private List<InboundMessage> receive(Duration wait) throws JMSException {
        MessageConsumer open = Objects.requireNonNull(consumer);
        List<InboundMessage> messages = new ArrayList<>();
        long bytes = 0;
        Message next = open.receive(wait.toMillis());
        while (next != null) {
            if (next instanceof ObjectMessage) {
                // JMS gives its bytes only by running them through Java's deserialisation.
                unstorable = new Unstorable("the message " + LogText.quote(String.valueOf(next.getJMSMessageID()))
                        + " is an ObjectMessage, which is never opened. It stays with the broker");
                break;
            }
            InboundMessage message = JmsMessages.read(next, queue);
            messages.add(message);
            bytes += message.size();
            next = messages.size() < BATCH && bytes < BATCH_BYTES ? open.receiveNoWait() : null;
        }
        return messages;
    }

    @Override
    public final void acknowledge() throws Exception {
        if (unstorable != null) {
            throw unstorable;
        }
        if (needsJta) {
            jta.commit();
            disconnect();
        } else {
            Objects.requireNonNull(session).commit();
        }
    }

    /** False if the session would have no transaction. */
    private boolean subscribe() throws JMSException {
        Connection opened = factory().createConnection();
        connection = opened;
        Session made = opened.createSession(true, Session.AUTO_ACKNOWLEDGE);
        if (!made.getTransacted()) {
            disconnect();
            return false;
        }
        session = made;
        consumer = made.createConsumer(made.createQueue(queue));
        opened.start();
        return true;
    }

    @Override
    public void close() throws Exception {
        try {
            if (needsJta && jta.getStatus() != Status.STATUS_NO_TRANSACTION) {
                jta.rollback();
            } else if (!needsJta && connection != null && session != null) {
                // What it holds must be back in the queue before its message groups go to another consumer.
                connection.stop();
                session.rollback();
            }
        } finally {
            disconnect();
        }
    }

    private void disconnect() throws JMSException {
        Connection open = connection;
        connection = null;
        session = null;
        consumer = null;
        unstorable = null;
        if (open != null) {
            open.close();
        }
    }
}
