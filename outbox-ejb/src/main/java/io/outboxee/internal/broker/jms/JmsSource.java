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
import jakarta.jms.MessageFormatException;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TransactionInProgressException;
import jakarta.transaction.Status;
import jakarta.transaction.UserTransaction;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One consumer of a queue. Each batch is received in a transaction, whose commit acknowledges it.
 *
 * <p>A server's pool may allow no transaction of the session's own, and would then acknowledge each message as it hands
 * it over. There a batch is received in a JTA transaction, on a connection borrowed for it. The database is no part of
 * that transaction, as the rows are stored on another thread.
 *
 * <p>JMS cannot acknowledge some messages of a batch and not others. So a batch with a message that must stay with the
 * broker is stored and then rolled back, and the next consumer's selector passes over that message. The others come
 * again, and the inbox knows them.
 */
public abstract class JmsSource implements InboundSource {

    private static final System.Logger LOG = System.getLogger(JmsSource.class.getName());
    private static final int BATCH = 500;
    private static final int MOST_PASSED_OVER = 1000;

    private final InboundConfig config;
    /** The ids that the selector passes over. One joins them only once its FAILED row is stored. */
    private final Set<String> passedOver = new HashSet<>();

    private final Set<String> toPassOver = new HashSet<>();

    private final String queue;
    private final UserTransaction jta;
    private boolean needsJta;
    /** Whether the session's own transaction holds the batch. Null until the first session is open. */
    private @Nullable Boolean local;

    private int unacknowledged;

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
        this.config = config;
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
        try {
            Message next = open.receive(wait.toMillis());
            while (next != null) {
                InboundMessage message = JmsMessages.read(next, queue, config);
                if (message.body() == null && !passOver(message)) {
                    break;
                }
                messages.add(message);
                bytes += message.size();
                next = messages.size() < BATCH && bytes < BATCH_BYTES ? open.receiveNoWait() : null;
            }
        } catch (OutOfMemoryError tooLarge) {
            // The client reads a text before it hands the message over, so not even the id is known.
            unstorable = new Unstorable("the queue's next message is too large for the heap");
        } catch (IndexOutOfBoundsException | MessageFormatException damaged) {
            // Otherwise the messages before it would be given back unstored, until the broker gave them up.
            unstorable = new Unstorable("the queue's next message cannot be decoded by the broker's client");
        }
        unacknowledged = messages.size();
        return messages;
    }

    /** False if no selector can pass over the message. */
    private boolean passOver(InboundMessage message) {
        String id = message.brokerId();
        if (id != null && !passedOver.contains(id) && passedOver.size() < MOST_PASSED_OVER) {
            toPassOver.add(id);
            return true;
        }
        String name = id == null ? "with no JMSMessageID" : LogText.quote(id);
        unstorable = new Unstorable("the message " + name + " cannot be passed over, and " + message.flaw());
        // An operator may have taken the earlier ones out by the next try.
        passedOver.clear();
        return false;
    }

    private @Nullable String selector() {
        return passedOver.isEmpty()
                ? null
                : passedOver.stream()
                        .map(id -> "'" + id.replace("'", "''") + "'")
                        .collect(Collectors.joining(", ", "JMSMessageID IS NULL OR JMSMessageID NOT IN (", ")"));
    }

    @Override
    public final void acknowledge() throws Exception {
        unacknowledged = 0;
        if (unstorable != null) {
            throw unstorable;
        }
        if (!toPassOver.isEmpty()) {
            passedOver.addAll(toPassOver);
            close();
            return;
        }
        if (Objects.requireNonNull(local)) {
            Objects.requireNonNull(session).commit();
        }
        if (needsJta) {
            jta.commit();
            disconnect();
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
        if (local == null) {
            local = !needsJta || ignoresJta(made);
        }
        session = made;
        Queue source = made.createQueue(queue);
        ArtemisQueues.requireExisting(made, source);
        consumer = made.createConsumer(source, selector());
        opened.start();
        return true;
    }

    /**
     * A pool may give a transacted session only inside JTA, and yet not enlist it. JTA's commit would then acknowledge
     * nothing. Only an enlisted session refuses a rollback of its own.
     */
    private static boolean ignoresJta(Session fresh) throws JMSException {
        try {
            fresh.rollback();
            return true;
        } catch (TransactionInProgressException | jakarta.jms.IllegalStateException enlisted) {
            return false;
        }
    }

    @Override
    public void close() throws Exception {
        try {
            giveBack();
        } catch (Exception failure) {
            if (unacknowledged > 0) {
                LOG.log(
                        Level.ERROR,
                        "The inbound source " + LogText.quote(config.name()) + " could not give back " + unacknowledged
                                + " messages that it had not stored. The broker may hold them until their transaction times"
                                + " out, and later ones can overtake them. A server's pool must outlive the application",
                        LogText.withoutMessages(failure));
            }
            throw failure;
        } finally {
            local = null;
            unacknowledged = 0;
            disconnect();
        }
    }

    /** What the session holds must be back in the queue before its message groups go to another consumer. */
    private void giveBack() throws Exception {
        try {
            if (connection != null && session != null && Boolean.TRUE.equals(local)) {
                stop(connection);
                // Closing a pooled session rolls nothing back, and its next commit would acknowledge the batch.
                session.rollback();
            } else if (consumer != null) {
                // JTA's rollback is silent if the pool has gone, but the pool's objects then refuse any call.
                consumer.getMessageSelector();
            }
        } finally {
            if (needsJta && jta.getStatus() != Status.STATUS_NO_TRANSACTION) {
                jta.rollback();
            }
        }
    }

    private static void stop(Connection open) {
        try {
            open.stop();
        } catch (JMSException forbiddenInAServer) {
            // The rollback then returns the batch to this same consumer, whose closing returns it to the queue.
        }
    }

    private void disconnect() throws JMSException {
        Connection open = connection;
        connection = null;
        session = null;
        consumer = null;
        unstorable = null;
        toPassOver.clear();
        if (open != null) {
            open.close();
        }
    }
}
