package io.outboxee.internal.platform.listener;

import io.outboxee.internal.row.TypePatterns;
import jakarta.enterprise.inject.spi.Bean;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * A listener method that has been checked.
 *
 * @param declared the method in the bean's class
 * @param view the bean type through which it is called
 * @param callable the method as that type has it
 * @param shared whether one reference to the bean serves all calls
 * @param inbox the connection that holds its inbox; null unless it is idempotent
 */
public record ListenerMethod(
        String id,
        String subscription,
        int order,
        Bean<?> bean,
        Method declared,
        Type view,
        Method callable,
        boolean shared,
        TypePatterns types,
        Parameters parameters,
        int batch,
        Demarcation demarcation,
        @Nullable String inbox) {

    /** The name that messages give a listener, which is also its default id. */
    public static String nameOf(Class<?> beanClass, Method method) {
        return beanClass.getName() + "." + method.getName();
    }

    String name() {
        return nameOf(bean.getBeanClass(), declared);
    }

    /** Throws what the method throws. */
    public void invoke(Object target, Object[] arguments) throws Exception {
        try {
            callable.invoke(target, arguments);
        } catch (InvocationTargetException thrown) {
            if (thrown.getCause() instanceof Error error) {
                throw error;
            }
            throw thrown.getCause() instanceof Exception cause ? cause : thrown;
        }
    }
}
