package io.outboxee.it.container.app;

import jakarta.annotation.Resource;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionManagement;
import jakarta.ejb.TransactionManagementType;
import jakarta.transaction.UserTransaction;

@Stateless
@TransactionManagement(TransactionManagementType.BEAN)
public class BeanManaged {

    @Resource
    UserTransaction transaction;

    public void run(Runnable work) throws Exception {
        transaction.begin();
        try {
            work.run();
        } catch (RuntimeException failure) {
            transaction.rollback();
            throw failure;
        }
        transaction.commit();
    }
}
