package io.outboxee.internal.ejb;

import io.outboxee.internal.store.Work;
import io.outboxee.internal.write.TransactionLender;
import jakarta.annotation.Resource;
import jakarta.ejb.ConcurrencyManagement;
import jakarta.ejb.ConcurrencyManagementType;
import jakarta.ejb.SessionContext;
import jakarta.ejb.Singleton;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import java.sql.SQLException;

/**
 * A singleton without locks rather than a pooled bean: were the pool's instances all waiting for a connection, the
 * transactions that hold the connections could never get an instance to finish with.
 */
@Singleton
@ConcurrencyManagement(ConcurrencyManagementType.BEAN)
public class OutboxTransactions implements TransactionLender {

    @Resource
    SessionContext session;

    @Override
    @TransactionAttribute(TransactionAttributeType.MANDATORY)
    public <T> T inCallersTransaction(Work<T> work) throws SQLException {
        return work.run();
    }

    @Override
    @TransactionAttribute(TransactionAttributeType.REQUIRES_NEW)
    public <T> T inNewTransaction(Work<T> work) throws SQLException {
        try {
            return work.run();
        } catch (SQLException failure) {
            session.setRollbackOnly();
            throw failure;
        }
    }
}
