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
 * @param annotations of the parameter, setter, field and getter, in that order
 */
record Property(String name, Type type, List<Annotation> annotations) {

    /** The name that {@link JsonbProperty} gives it. */
    Optional<String> explicitName() {
        return annotation(JsonbProperty.class).map(JsonbProperty::value).filter(value -> !value.isEmpty());
    }

    <A extends Annotation> Optional<A> annotation(Class<A> kind) {
        return annotations.stream().filter(kind::isInstance).map(kind::cast).findFirst();
    }
}
