package io.outboxee.internal.platform.jpa;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An object of a class that the server may hide from the application, and so from the outbox. */
record Foreign(Object target) {

    private static final Map<Signature, Method> METHODS = new ConcurrentHashMap<>();

    /** Calls a public method that has no parameters. */
    @Nullable
    Object get(String method) {
        return invoke(method(method, 0));
    }

    /** The same, for a result that cannot be null. */
    Foreign follow(String method) {
        return new Foreign(Objects.requireNonNull(get(method), method));
    }

    boolean is(String method) {
        return Boolean.TRUE.equals(get(method));
    }

    /** Calls {@code addListener} with a listener that passes on the name of each of its methods, and the event. */
    @SuppressWarnings("ReferenceEquality") // It implements equals.
    void addListener(BiConsumer<String, Object> listener) {
        Method add = method("addListener", 1);
        Class<?> type = add.getParameterTypes()[0];
        invoke(add, Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, called, arguments) -> {
            if (called.getReturnType() == void.class) {
                listener.accept(called.getName(), arguments[0]);
                return null;
            }
            return switch (called.getName()) {
                case "equals" -> proxy == arguments[0];
                case "hashCode" -> System.identityHashCode(proxy);
                case "toString" -> "The outbox's " + type.getSimpleName();
                default -> false;
            };
        }));
    }

    private Method method(String name, int parameters) {
        return METHODS.computeIfAbsent(
                new Signature(target.getClass(), name),
                wanted -> Stream.of(wanted.type().getMethods())
                        .filter(method -> method.getName().equals(name) && method.getParameterCount() == parameters)
                        .min(Comparator.comparing(Method::isBridge))
                        .orElseThrow(() -> new IllegalStateException("The outbox does not know this version of "
                                + wanted.type().getName() + ": it has no method " + name)));
    }

    private @Nullable Object invoke(Method method, Object... arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (IllegalAccessException | InvocationTargetException failure) {
            throw new IllegalStateException("The outbox could not call " + method, failure);
        }
    }

    private record Signature(Class<?> type, String name) {}
}
