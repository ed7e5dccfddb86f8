package io.outboxee.internal.broker.jms;

import io.outboxee.internal.log.LogText;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.lang.System.Logger.Level;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/**
 * Asks Artemis whether it has a queue, which JMS itself cannot do. Artemis would create a misspelt queue for its consumer,
 * and the source would look like a quiet one. It uses reflection, as a server hides its own client from the application.
 */
final class ArtemisQueues {

    private static final System.Logger LOG = System.getLogger(ArtemisQueues.class.getName());
    private static final String PACKAGE = "org.apache.activemq.artemis.";

    private ArtemisQueues() {}

    /** Throws if the queue is missing. It does nothing for the session of another broker. */
    static void requireExisting(Session session, Queue queue) throws JMSException {
        try {
            if (session.getClass().getName().startsWith(PACKAGE) && !exists(unpooled(session), queue)) {
                throw new InvalidDestinationException("Artemis has no queue " + LogText.quote(queue.getQueueName()));
            }
        } catch (InvocationTargetException failure) {
            JMSException unanswered = new JMSException(
                    "Artemis did not say whether it has the queue " + LogText.quote(queue.getQueueName()));
            unanswered.initCause(failure.getCause());
            throw unanswered;
        } catch (ReflectiveOperationException unknownVersion) {
            // Receiving matters more than this check, and works with any version.
            LOG.log(Level.DEBUG, "This version of Artemis cannot be asked for a queue", unknownVersion);
        }
    }

    /** The resource adapter's session wraps the client's. */
    private static Object unpooled(Session session) throws ReflectiveOperationException {
        if (!session.getClass().getName().startsWith(PACKAGE + "ra.")) {
            return session;
        }
        Method wrapped = session.getClass().getDeclaredMethod("getSessionInternal");
        wrapped.setAccessible(true);
        return wrapped.invoke(session);
    }

    private static boolean exists(Object session, Queue queue) throws ReflectiveOperationException {
        // The broker's name for the queue may differ from the user's. On WildFly it has a prefix.
        Object address = queue.getClass().getMethod("getSimpleAddress").invoke(queue);
        Method core = session.getClass().getMethod("getCoreSession");

        Method query = core.getReturnType().getMethod("queueQuery", address.getClass());
        Object answer = query.invoke(core.invoke(session), address);
        return (boolean) query.getReturnType().getMethod("isExists").invoke(answer);
    }
}
