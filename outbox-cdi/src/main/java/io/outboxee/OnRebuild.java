package io.outboxee;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a bean's method, with no parameters, that empties what a subscription's listeners have built. Only a subscription
 * that has one can be {@linkplain Subscriptions#rebuild(String) rebuilt}.
 *
 * <p>It runs on a managed thread with a request context, while none of the subscription's listeners runs on any node, and in
 * a transaction of its own that rolls back whatever it throws. Several run by class name, then by method name. After a
 * failure or a crash they are all called again, so they must be safe to repeat. As long as none has committed,
 * {@link Subscriptions#resume} gives the rebuild up.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface OnRebuild {

    /** The subscription. By default, {@code firefly.eda.database.default-subscription}. */
    String value() default "";

    /**
     * The event types, or patterns over them, that the subscription once heard and no longer needs. A rebuild is refused if
     * the history has any other type that it once heard and has no listener for.
     */
    String[] ignoring() default {};
}
