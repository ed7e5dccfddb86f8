package io.outboxee.internal.broker.jms;

import io.outboxee.internal.broker.BrokerConnection;
import io.outboxee.internal.broker.Parcel;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One JMS connection with its one session. */
final class JmsConnection implements BrokerConnection {

    private final ConnectionFactory factory;
    private final boolean pooled;
    private volatile @Nullable Connection connection;
    private @Nullable JmsSession session;

    /** A pooled connection goes back to its server after each send. */
    JmsConnection(ConnectionFactory factory, boolean pooled) {
        this.factory = factory;
        this.pooled = pooled;
    }

    @Override
    public void send(List<Parcel> parcels) throws JMSException {
        JmsSession open = session();
        try {
            open.send(parcels);
        } catch (JMSException e) {
            JmsFailure failure = JmsFailure.of(e);
            if (failure == JmsFailure.OUTAGE) {
                throw e;
            }
            if (parcels.size() == 1 && failure == JmsFailure.DUPLICATE) {
                parcels.get(0).accept();
            } else if (parcels.size() == 1) {
                parcels.get(0).reject(e);
            }
            session = null;
            open.close();
        }
        if (pooled) {
            session = null;
            close();
        }
    }

    private JmsSession session() throws JMSException {
        Connection open = connection;
        if (open == null) {
            open = factory.createConnection();
            connection = open;
        }
        if (session == null) {
            session = new JmsSession(open);
        }
        return session;
    }

    @Override
    public void close() throws JMSException {
        Connection open = connection;
        connection = null;
        if (open != null) {
            open.close();
        }
    }
}
