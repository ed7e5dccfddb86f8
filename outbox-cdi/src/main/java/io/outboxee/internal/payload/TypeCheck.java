package io.outboxee.internal.payload;

import io.outboxee.internal.payload.Mappings.Mapping;
import jakarta.json.JsonValue;
import jakarta.json.bind.annotation.JsonbSubtype;
import jakarta.json.bind.annotation.JsonbTypeInfo;
import java.lang.reflect.Executable;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the classes within a listener's parameter that JSON-B can never create. Reading back would find them too, but
 * only at the first event, and never if another application fires it.
 */
final class TypeCheck {

    // A generic class can nest itself without end.
    private static final int MAX_TYPES = 500;

    private final Mappings mappings;

    private final Set<Type> seen = new HashSet<>();
    private final List<Finding> findings = new ArrayList<>();

    private TypeCheck(Mappings mappings) {
        this.mappings = mappings;
    }

    static List<Finding> of(Type type, Mappings mappings) {
        TypeCheck check = new TypeCheck(mappings);
        check.visit(type, PropertyPath.ROOT);
        return check.findings;
    }

    private void visit(Type type, PropertyPath path) {
        if (seen.size() >= MAX_TYPES
                || !seen.add(type)
                || mappings.of(type).convertedFrom().isPresent()) {
            return;
        }
        Class<?> raw = Types.raw(type);
        Kind kind = Kind.of(raw);
        if (kind == Kind.BEAN) {
            visitBean(raw, mappings.of(type), path);
        } else if (kind == Kind.OPTIONAL) {
            visit(Types.content(type), path);
        } else if ((kind == Kind.LIST || kind == Kind.MAP) && !JsonValue.class.isAssignableFrom(raw)) {
            boolean builtIn = raw.isArray() || raw == EnumSet.class || (raw.isInterface() && Kind.isJdk(raw));
            if (!builtIn && !canBeMadeEmpty(raw)) {
                report(raw, path, "it cannot create one; declare it as a List, Set or Map");
            }
            visit(Types.key(type), path.element());
            visit(Types.content(type), path.element());
        } else if (kind == Kind.OTHER && !JdkValues.reads(raw) && !canBeMadeEmpty(raw)) {
            report(raw, path, "it has no rule for that type; use another one, or register an adapter");
        }
    }

    private void visitBean(Class<?> type, Mapping mapping, PropertyPath path) {
        JsonbTypeInfo subtypes = type.getAnnotation(JsonbTypeInfo.class);
        if (subtypes != null) {
            Arrays.stream(subtypes.value()).map(JsonbSubtype::type).forEach(subtype -> visit(subtype, path));
            if (Modifier.isAbstract(type.getModifiers())) {
                return;
            }
        }
        String remedy = whyNotCreatable(type, mapping);
        if (remedy != null) {
            report(type, path, remedy);
        }
        mapping.members().slots.stream()
                .filter(slot -> slot.ownAdapter().isEmpty())
                .forEach(slot -> visit(slot.type(), path.property(slot.javaName())));
    }

    private static @Nullable String whyNotCreatable(Class<?> type, Mapping mapping) {
        if (type.isRecord() && !Modifier.isPublic(type.getModifiers())) {
            return "make it public";
        }
        Executable creator = mapping.members().creator;
        if (creator != null) {
            // Yasson resolves a type variable for a field or a setter, but not for a creator.
            boolean generic = Arrays.stream(creator.getGenericParameterTypes())
                    .anyMatch(parameter ->
                            parameter instanceof TypeVariable<?> variable && variable.getBounds()[0] == Object.class);
            return generic
                    ? "it cannot pass a type variable to a constructor; use a record for each type, a class with setters,"
                            + " or a PayloadMapper"
                    : null;
        }
        if (Modifier.isAbstract(type.getModifiers())) {
            return "it is abstract; use a record, a sealed type of events, or @JsonbTypeInfo";
        }
        if (type.isRecord()) {
            return "it has several constructors; put @JsonbCreator on the canonical one";
        }
        if (!canBeMadeEmpty(type)) {
            return "make it public, with a public constructor without parameters or a @JsonbCreator, or make it a record";
        }
        // A public field that JSON-B cannot set is final, and most likely a constant.
        boolean hasState = Property.stateOf(type).stream()
                .flatMap(Property::fields)
                .anyMatch(field -> !Modifier.isPublic(field.getModifiers()));
        return hasState && mapping.members().slots.isEmpty()
                ? "its fields would stay empty; give it setters or a @JsonbCreator, or make it a record"
                : null;
    }

    private static boolean canBeMadeEmpty(Class<?> type) {
        boolean reachable = (type.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0;
        return !Modifier.isAbstract(type.getModifiers())
                && Arrays.stream(type.getDeclaredConstructors())
                        .filter(each -> each.getParameterCount() == 0)
                        .anyMatch(each -> Modifier.isProtected(each.getModifiers())
                                || (reachable && Modifier.isPublic(each.getModifiers())));
    }

    private void report(Class<?> type, PropertyPath path, String remedy) {
        findings.add(new Finding(path, "JSON-B cannot read " + type.getName(), remedy));
    }
}
