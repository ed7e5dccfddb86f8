package io.outboxee.internal.platform.listener;

import io.outboxee.internal.payload.Types;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tells which methods override or implement which, also where their parameters are generic. */
final class Overrides {

    private Overrides() {}

    /** The classes of a method's parameters, with type variables as the given subclass fills them. */
    static List<Class<?>> parameterClasses(Method method, Class<?> subclass) {
        return IntStream.range(0, method.getParameterCount())
                .<Class<?>>mapToObj(i -> {
                    Type resolved = Types.resolve(method.getGenericParameterTypes()[i], subclass);
                    return resolved instanceof TypeVariable<?> open ? bound(open) : Types.raw(resolved);
                })
                .toList();
    }

    /** Whether the two have the same signature in the given class, which inherits or declares both. */
    static boolean areSameMethod(Method method, Method other, Class<?> subclass) {
        return method.getName().equals(other.getName())
                && (Arrays.equals(method.getParameterTypes(), other.getParameterTypes())
                        || parameterClasses(method, subclass).equals(parameterClasses(other, subclass)));
    }

    /** Whether the bean's class, or one between, has replaced the method. Its annotation then no longer counts. */
    static boolean isOverridden(Method method, Class<?> beanClass) {
        return sameNameInSubclasses(method, beanClass)
                .anyMatch(other -> areSameMethod(method, other, other.getDeclaringClass()));
    }

    private static Stream<Method> sameNameInSubclasses(Method method, Class<?> beanClass) {
        if (Modifier.isPrivate(method.getModifiers())) {
            return Stream.empty();
        }
        return Stream.<Class<?>>iterate(
                        beanClass, type -> type != null && type != method.getDeclaringClass(), Class::getSuperclass)
                .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
                .filter(other -> !other.isBridge()
                        && other.getName().equals(method.getName())
                        && other.getParameterCount() == method.getParameterCount());
    }

    private static Class<?> bound(TypeVariable<?> variable) {
        return variable.getBounds()[0] instanceof TypeVariable<?> next
                ? bound(next)
                : Types.raw(variable.getBounds()[0]);
    }
}
