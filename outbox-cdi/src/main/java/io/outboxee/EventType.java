package io.outboxee;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives an event class a stored name that outlives a rename of the class. A fired class that has this annotation is
 * stored even if it is no {@link DomainEvent}, with a generated id: it commits or rolls back with the transaction that
 * fires it. Subtypes are stored too, and inherit the destination and connection, but no name or alias.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface EventType {

    /** The name that listeners match, such as {@code order.confirmed}. By default, the simple class name. */
    String value() default "";

    /** The topic, queue or route that a relay sends the event to. */
    String destination() default "cqrs.events";

    /** Former names. Rows stored under them still reach the listeners of this class. */
    String[] aliases() default {};

    /**
     * The data source of the event's aggregate, if it is one of {@code firefly.eda.database.extra-connections}. By
     * default, the main one. A transaction that touches two data sources needs XA.
     */
    String connection() default "";
}
