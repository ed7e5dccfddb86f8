package io.outboxee.internal.inbound;

import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.ReceivedRow;
import java.sql.SQLException;
import java.util.List;

/**
 * Stores one batch, in order and over as many tries as it takes. After a failure it goes on with one message, then two
 * and so on, so that one which cannot be stored holds up only those behind it.
 */
final class BatchWriter {

    private static final String DATA_EXCEPTION = "22";

    private final InboundTarget target;
    private final List<InboundMessage> messages;
    private final List<ReceivedRow> rows;
    private int done;
    private int step;

    BatchWriter(InboundTarget target, List<InboundMessage> messages) {
        this.target = target;
        this.messages = messages;
        // Read once: a message without an id gets a random one, and a try that seems to fail may have committed.
        rows = messages.stream().map(target.reader()::read).toList();
        step = rows.size();
    }

    boolean isDone() {
        return done == rows.size();
    }

    /** Makes one try. */
    void storeNext() throws SQLException {
        List<ReceivedRow> next = rows.subList(done, Math.min(rows.size(), done + step));
        step = 1;
        try {
            store(next);
        } catch (SQLException failure) {
            if (failure.getSQLState() == null || !failure.getSQLState().startsWith(DATA_EXCEPTION)) {
                throw failure;
            }
            if (next.size() > 1) {
                return;
            }
            String reason = "the database refuses it: " + LogText.describe(failure);
            store(List.of(
                    target.reader().refused(messages.get(done), next.get(0).row(), reason)));
        }
        done += next.size();
        step = 2 * next.size();
    }

    private void store(List<ReceivedRow> next) throws SQLException {
        List<ReceivedRow> stored = target.store().storeOnce(target.subscriber(), next);
        target.observer().stored(stored, next.size() - stored.size());
    }
}
