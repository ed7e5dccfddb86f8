package io.outboxee.it.listener.app;

import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import io.outboxee.spi.ContextPropagator;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Stereotype;
import jakarta.transaction.Transactional;
import java.io.IOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.Map;

public final class CdiWork {

    private CdiWork() {}

    @ApplicationScoped
    public static class Annotated {
        @Transactional(dontRollbackOn = Work.Declined.class)
        @EventListener("transactional.*")
        public void on(EventEnvelope event) throws IOException {
            Work.insertAndEnd(event);
        }
    }

    @Stereotype
    @ApplicationScoped
    @Transactional(value = Transactional.TxType.REQUIRES_NEW, dontRollbackOn = Work.Declined.class)
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE)
    public @interface Service {}

    @Service
    public static class Stereotyped {
        @EventListener("stereotype.*")
        public void on(EventEnvelope event) throws IOException {
            Work.insertAndEnd(event);
        }
    }

    /** Its scope is closed after the listener's commit, and then does what the header {@code afterwards} says. */
    @ApplicationScoped
    public static class Afterwards implements ContextPropagator {
        @Override
        public Map<String, String> capture() {
            return Map.of();
        }

        @Override
        public ContextPropagator.Scope restore(Map<String, String> headers) {
            return () -> {
                if ("throw".equals(headers.get("afterwards"))) {
                    throw new IllegalStateException("The context could not be cleared");
                }
                Work.returnOnceInterrupted("hang".equals(headers.get("afterwards")));
            };
        }
    }
}
