package io.outboxee.internal.consume;

import io.outboxee.EventFailed;
import io.outboxee.internal.row.NewRow;
import java.util.List;

/** Is told the outcome of each row, after that is stored. All methods but {@link #failed} must be quick. */
public interface EngineObserver {

    /** These events have been committed. Called on the thread that fired them. */
    default void committed(List<NewRow> rows) {}

    /** A row is {@code FAILED}. Called on a worker thread. */
    default void failed(EventFailed event) {}

    /** Every subscriber of a subscription has the event. */
    default void delivered(String subscription, String eventType) {}

    /** A row is {@code PUBLISHED} because nobody wants it. */
    default void unhandled(String eventType) {}

    /** A row has spent an attempt and will be tried again. */
    default void retried(String subscription, String eventType) {}

    /** Tells this observer, and then the next. */
    default EngineObserver andThen(EngineObserver next) {
        EngineObserver first = this;
        return new EngineObserver() {
            @Override
            public void committed(List<NewRow> rows) {
                first.committed(rows);
                next.committed(rows);
            }

            @Override
            public void failed(EventFailed event) {
                first.failed(event);
                next.failed(event);
            }

            @Override
            public void delivered(String subscription, String eventType) {
                first.delivered(subscription, eventType);
                next.delivered(subscription, eventType);
            }

            @Override
            public void unhandled(String eventType) {
                first.unhandled(eventType);
                next.unhandled(eventType);
            }

            @Override
            public void retried(String subscription, String eventType) {
                first.retried(subscription, eventType);
                next.retried(subscription, eventType);
            }
        };
    }
}
