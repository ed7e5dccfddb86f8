package io.outboxee.it.container.app;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;

@ApplicationScoped
public class Intercepted {
    @Transactional
    public void run(Runnable work) {
        work.run();
    }
}
