package io.outboxee.internal.subscription;

import io.outboxee.internal.row.TypePatterns;
import java.util.concurrent.CompletionException;

/**
 * What a subscription's listeners have built, as the application's {@code OnRebuild} methods describe it.
 *
 * @param ignoring the types that the subscription once heard and no longer needs
 */
public record ReadModel(String subscription, TypePatterns ignoring, Clearing clearing) {

    /** Empties the model outside any transaction of the caller's, and returns once that has committed. */
    public interface Clearing {
        void run() throws Exception;
    }

    /** A clearing has failed, and none of its transactions has committed. After any other failure, some may have. */
    public static final class NothingCleared extends CompletionException {
        private static final long serialVersionUID = 1L;

        public NothingCleared(Throwable cause) {
            super(cause);
        }
    }
}
