package io.outboxee;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a method of a CDI or session bean that receives committed events, at least once each. Its parameters are the
 * decoded payload, an {@link EventEnvelope}, or both.
 *
 * <p>It runs on a managed thread with a request context and, unless it is {@link #idempotent()}, outside any
 * transaction but its own. If it throws, it alone is called again, until the event runs out of attempts. A call
 * that fails commits nothing: its own transaction rolls back whatever it throws, even a checked exception.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface EventListener {

    /**
     * Case-sensitive shell patterns over the event type, such as {@code order.*}. By default, the payload parameter's
     * type name and aliases; also those of the subtypes that it permits, or lists in {@code JsonbTypeInfo}.
     */
    String[] value() default {};

    /** Names this listener in stored rows and in the inbox. By default, the qualified class name and the method name. */
    String id() default "";

    /** Listeners of one event run from low to high, then by class name, then by method name. */
    int order() default 0;

    /**
     * Runs the method in a transaction that also records the event in the inbox, so that its database work happens
     * once however often the event arrives. Needs an explicit {@link #id()}, so that a rename cannot empty the inbox,
     * and a method that joins its caller's transaction. Any throw rolls back the entry, the work and the events fired.
     */
    boolean idempotent() default false;

    /** The data source that holds the inbox: the one this listener writes to. By default, the main one. */
    String connection() default "";

    /**
     * The group of listeners that shares its progress, order, retries and workers: up to 63 lower-case letters, digits
     * and hyphens. No subscription waits for another. By default, {@code firefly.eda.database.default-subscription}.
     */
    String subscription() default "";

    /**
     * The most events to handle at a time; none waits for a batch to fill. Above 1, a {@code List} of payloads or of
     * envelopes takes them in one call. A method that takes one event must be {@link #idempotent()}, and is then called
     * for each in one shared transaction. A batch that fails is split until the event at fault stands alone, and only
     * that one spends an attempt.
     */
    int batch() default 1;
}
