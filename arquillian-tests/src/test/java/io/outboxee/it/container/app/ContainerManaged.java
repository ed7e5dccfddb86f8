package io.outboxee.it.container.app;

import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;

@Stateless
public class ContainerManaged {

    public void run(Runnable work) {
        work.run();
    }

    @TransactionAttribute(TransactionAttributeType.REQUIRES_NEW)
    public void runInNew(Runnable work) {
        work.run();
    }
}
