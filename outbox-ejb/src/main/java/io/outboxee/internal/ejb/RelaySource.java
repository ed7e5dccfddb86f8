package io.outboxee.internal.ejb;

import io.outboxee.internal.consume.Subscriber;
import java.util.Optional;

/** The bean that owns the downstream. It is asked once, at deployment, before any engine starts. */
public interface RelaySource {

    /** Empty if nothing is relayed. A throw stops the deployment. */
    Optional<Subscriber> relay();
}
