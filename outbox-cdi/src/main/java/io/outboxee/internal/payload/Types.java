package io.outboxee.internal.payload;

import static java.util.stream.Collectors.joining;

import java.lang.invoke.MethodType;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes generic types apart. Where a type is unknown, such as an open variable, the answer is {@code Object}. */
public final class Types {

    private Types() {}

    public static Class<?> raw(Type type) {
        if (type instanceof Class<?> plain) {
            return plain;
        }
        if (type instanceof ParameterizedType generic) {
            return raw(generic.getRawType());
        }
        if (type instanceof WildcardType wildcard) {
            return raw(wildcard.getUpperBounds()[0]);
        }
        return type instanceof GenericArrayType array
                ? raw(array.getGenericComponentType()).arrayType()
                : Object.class;
    }

    /** The wrapper of a primitive, and any other class as it is. */
    static Class<?> boxed(Class<?> type) {
        return type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
    }

    /** The class, then its superclass and its interfaces, each followed by its own. An interface may come twice. */
    static Stream<Class<?>> withSupertypes(Class<?> type) {
        Stream<Class<?>> parents =
                Stream.concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()));
        return Stream.concat(Stream.of(type), parents.flatMap(Types::withSupertypes));
    }

    /** The type with its variables replaced by what the owner, or a supertype of the owner, gives for them. */
    public static Type resolve(Type type, Type owner) {
        if (type instanceof TypeVariable<?> variable) {
            return valueOf(variable, owner);
        }
        if (type instanceof ParameterizedType generic) {
            List<Type> declared = List.of(generic.getActualTypeArguments());
            List<Type> resolved =
                    declared.stream().map(each -> resolve(each, owner)).toList();
            return resolved.equals(declared) ? type : new Parameterized(generic, resolved);
        }
        if (type instanceof WildcardType wildcard) {
            Type bound = resolve(wildcard.getUpperBounds()[0], owner);
            return bound.equals(wildcard.getUpperBounds()[0]) ? type : bound;
        }
        if (type instanceof GenericArrayType array) {
            Type component = resolve(array.getGenericComponentType(), owner);
            return component.equals(array.getGenericComponentType())
                    ? type
                    : raw(component).arrayType();
        }
        return type;
    }

    /** What an array, a collection or an {@code Optional} holds, or a map's values. */
    static Type content(Type type) {
        if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            return arguments.length == 0 ? Object.class : arguments[arguments.length - 1];
        }
        if (type instanceof GenericArrayType array) {
            return array.getGenericComponentType();
        }
        return raw(type).isArray() ? raw(type).getComponentType() : Object.class;
    }

    /** A map's keys. */
    static Type key(Type type) {
        return type instanceof ParameterizedType generic && generic.getActualTypeArguments().length == 2
                ? generic.getActualTypeArguments()[0]
                : Object.class;
    }

    private static Type valueOf(TypeVariable<?> variable, Type owner) {
        Class<?> raw = raw(owner);
        if (raw.equals(variable.getGenericDeclaration())) {
            return owner instanceof ParameterizedType generic
                    ? generic.getActualTypeArguments()[
                            Arrays.<Type>asList(raw.getTypeParameters()).indexOf(variable)]
                    : variable;
        }
        if (!(variable.getGenericDeclaration() instanceof Class<?> declaring) || !declaring.isAssignableFrom(raw)) {
            return variable;
        }
        return Stream.concat(Stream.ofNullable(raw.getGenericSuperclass()), Arrays.stream(raw.getGenericInterfaces()))
                .map(parent -> valueOf(variable, resolve(parent, owner)))
                .filter(value -> !value.equals(variable))
                .findFirst()
                .orElse(variable);
    }

    /** Equal to the JDK's own instance for the same type, since mappers look their adapters up by it. */
    private record Parameterized(ParameterizedType declared, List<Type> arguments) implements ParameterizedType {

        @Override
        public Type[] getActualTypeArguments() {
            return arguments.toArray(Type[]::new);
        }

        @Override
        public Type getRawType() {
            return declared.getRawType();
        }

        @Override
        public @Nullable Type getOwnerType() {
            return declared.getOwnerType();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof ParameterizedType type
                    && getRawType().equals(type.getRawType())
                    && Objects.equals(getOwnerType(), type.getOwnerType())
                    && arguments.equals(List.of(type.getActualTypeArguments()));
        }

        @Override
        public int hashCode() {
            return arguments.hashCode()
                    ^ Objects.hashCode(getOwnerType())
                    ^ getRawType().hashCode();
        }

        @Override
        public String toString() {
            return arguments.stream()
                    .map(Type::getTypeName)
                    .collect(joining(", ", getRawType().getTypeName() + "<", ">"));
        }
    }
}
