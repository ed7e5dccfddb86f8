package io.outboxee.internal.ejb;

import io.outboxee.internal.admin.Suspension;
import jakarta.ejb.ConcurrencyManagement;
import jakarta.ejb.ConcurrencyManagementType;
import jakarta.ejb.Singleton;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import java.sql.SQLException;

/** Sets the caller's transaction aside, so that an operator's batches commit one by one. */
@Singleton
@ConcurrencyManagement(ConcurrencyManagementType.BEAN)
public class OutboxSuspension implements Suspension {

    @Override
    @TransactionAttribute(TransactionAttributeType.NOT_SUPPORTED)
    public <T> T around(Work<T> work) throws SQLException {
        return work.run();
    }
}
