package io.outboxee.internal.platform.listener;

import io.outboxee.internal.consume.listener.CarriedContext;

/** What a thread needs around it to run the application's code, such as a request context. */
public interface Surroundings {

    /** Leaves the thread outside any transaction. */
    void run(CarriedContext.Work work) throws Exception;
}
