package io.outboxee.internal.payload;

import jakarta.json.bind.annotation.JsonbProperty;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Optional;

/**
 * A creator's parameter, a setter or a field, through which JSON-B fills an object.
 *
 * @param name as Java has it
 * @param type with type variables resolved
 * @param annotations of the parameter, setter, field and getter, in that order, and of their types
 * @param readByJavaName whether JSON-B looks for it under that name, whatever {@link JsonbProperty} calls it
 * @param onlySetter whether it has no field, getter or parameter, and so is in no payload that the class writes
 * @param startsNull whether it stays null if the JSON has no member for it
 */
record Property(
        String name,
        Type type,
        List<Annotation> annotations,
        boolean readByJavaName,
        boolean onlySetter,
        boolean hasSetter,
        boolean startsNull) {

    /** The name that {@link JsonbProperty} gives it. */
    Optional<String> explicitName() {
        return annotation(JsonbProperty.class).map(JsonbProperty::value).filter(value -> !value.isEmpty());
    }

    boolean isOptional() {
        return Kind.isJdk(Types.raw(type)) && Types.raw(type).getSimpleName().startsWith("Optional");
    }

    /** Every library's {@code Nullable} counts. */
    boolean mayBeAbsent() {
        return onlySetter
                || isOptional()
                || (!Types.raw(type).isPrimitive()
                        && annotations.stream()
                                .anyMatch(each ->
                                        each.annotationType().getSimpleName().equals("Nullable")));
    }

    <A extends Annotation> Optional<A> annotation(Class<A> kind) {
        return annotations.stream().filter(kind::isInstance).map(kind::cast).findFirst();
    }
}
