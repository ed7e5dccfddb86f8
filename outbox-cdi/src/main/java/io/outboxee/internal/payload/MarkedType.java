package io.outboxee.internal.payload;

import jakarta.json.bind.annotation.JsonbTypeInfo;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Derives the {@link PersonalFields} of a type from its annotations, and finds the marks that cannot work. */
final class MarkedType {
    // A generic class can nest itself without end.
    private static final int MAX_TYPES = 500;

    private final Mappings mappings;

    private final Set<Class<?>> subtypes;
    private final Map<Type, String> nodes = new HashMap<>();
    private final Set<Class<?>> classes = new HashSet<>();
    private final Set<PersonalFields.Rule> rules = new LinkedHashSet<>();
    private final Set<String> problems = new LinkedHashSet<>();
    private final PersonalFields fields;
    private boolean isOpen;

    /** The subtypes are the classes found in a fired value, whose marks count wherever a supertype of theirs is declared. */
    MarkedType(Type type, Mappings mappings, Set<Class<?>> subtypes) {
        this.mappings = mappings;

        this.subtypes = subtypes;
        nodeOf(type);
        fields = new PersonalFields(leadingToAMark());
        if (fields.has(PersonalFields.PERSONAL) && !fields.has(PersonalFields.SUBJECT)) {
            problems.add("@Personal in " + type.getTypeName() + " cannot work: the event has no @DataSubject, so nobody"
                    + " could have it erased. Put that on the field that says whose data it is");
        }
    }

    PersonalFields fields() {
        return fields;
    }

    boolean hasMarks() {
        return !fields.rules().isEmpty();
    }

    /** Whether a value may hold classes that its type does not tell. */
    boolean isOpen() {
        return isOpen;
    }

    boolean covers(Set<Class<?>> found) {
        return classes.containsAll(found);
    }

    Set<String> problems() {
        return problems;
    }

    private Optional<String> nodeOf(Type type) {
        Kind kind = Kind.of(type);
        if (kind == Kind.LIST || kind == Kind.OPTIONAL) {
            return nodeOf(Types.content(type));
        }
        if (kind == Kind.SCALAR || kind == Kind.OTHER || nodes.containsKey(type) || nodes.size() >= MAX_TYPES) {
            return Optional.ofNullable(nodes.get(type));
        }
        String node = Integer.toString(nodes.size());
        nodes.put(type, node);
        Class<?> raw = Types.raw(type);
        boolean isTopLevel = nodes.size() == 1 && kind == Kind.BEAN && !Modifier.isAbstract(raw.getModifiers());
        isOpen |= kind != Kind.MAP && !isTopLevel && !Modifier.isFinal(raw.getModifiers());
        if (kind == Kind.BEAN) {
            addClass(node, type);
        } else {
            // What is declared as Object may be a map too.
            link(node, PersonalFields.ANY_MEMBER, Types.key(type), kind == Kind.MAP);
            link(node, PersonalFields.ANY_MEMBER, Types.content(type), true);
        }
        if (!isTopLevel) {
            subtypes.stream()
                    .filter(each -> each != raw && raw.isAssignableFrom(each) && !isListed(raw, each))
                    .forEach(each -> addClass(node, each));
        }
        return Optional.of(node);
    }

    private static boolean isListed(Class<?> parent, Class<?> subtype) {
        JsonbTypeInfo listed = parent.getAnnotation(JsonbTypeInfo.class);
        return listed != null && Arrays.stream(listed.value()).anyMatch(each -> each.type() == subtype);
    }

    private void link(String node, String member, Type type, boolean applies) {
        if (applies) {
            nodeOf(type).ifPresent(inner -> rules.add(new PersonalFields.Rule(node, member, inner)));
        }
    }

    private void addClass(String node, Type type) {
        Class<?> raw = Types.raw(type);
        classes.add(raw);
        for (Property member : Property.erasableOf(raw)) {
            Type declared = member.typeIn(type);
            check(raw, member, declared);
            for (String name : namesOf(type, member)) {
                if (member.isSubject()) {
                    rules.add(new PersonalFields.Rule(node, name, PersonalFields.SUBJECT));
                }
                if (member.isPersonal()) {
                    rules.add(new PersonalFields.Rule(node, name, PersonalFields.PERSONAL));
                }
                link(node, name, declared, true);
            }
        }
        JsonbTypeInfo listed = raw.getAnnotation(JsonbTypeInfo.class);
        if (listed != null && mappings.isJsonb()) {
            Arrays.stream(listed.value())
                    .forEach(each -> link(node, listed.key() + "=" + each.alias(), each.type(), each.type() != raw));
        } else if (raw.isSealed()) {
            Arrays.stream(raw.getPermittedSubclasses()).forEach(each -> addClass(node, each));
        }
    }

    /** The names under which it is written and read. Its Java name counts too, unless another property has taken that. */
    private Set<String> namesOf(Type owner, Property member) {
        Set<String> names = new TreeSet<>();
        member.explicitName().ifPresent(names::add);
        String own = Mappings.bare(mappings.translate(member.name()));
        if (names.isEmpty()
                || Property.erasableOf(Types.raw(owner)).stream()
                        .flatMap(each -> each.explicitName().stream())
                        .noneMatch(name -> Mappings.bare(name).equals(own))) {
            names.add(own);
        }
        return names.stream().map(Mappings::bare).collect(Collectors.toCollection(TreeSet::new));
    }

    private void check(Class<?> owner, Property member, Type declared) {
        String name = owner.getName() + "." + member.name();
        if (member.isPersonal() && Types.raw(declared).isPrimitive()) {
            problems.add("@Personal on " + name + " cannot work: a primitive cannot be made null. Declare it as "
                    + Types.boxed(Types.raw(declared)).getSimpleName());
        }
        if (member.isSubject() && !Property.isRewrittenBy(member.annotations()) && hasSeveralValues(declared, 0)) {
            problems.add(
                    "@DataSubject on " + name + " cannot work: it holds several values, any of which would be taken"
                            + " for a subject. Put it on the id within");
        }
    }

    private boolean hasSeveralValues(Type type, int depth) {
        Kind kind = Kind.of(type);
        Class<?> raw = Types.raw(type);
        if (kind == Kind.LIST || kind == Kind.OPTIONAL) {
            return hasSeveralValues(Types.content(type), depth);
        }
        if (kind != Kind.BEAN || mappings.isWrittenByApplication(raw)) {
            return kind == Kind.MAP;
        }
        List<Property> members = Property.erasableOf(raw);
        return members.size() > 1
                || depth == MAX_TYPES
                || members.stream().anyMatch(only -> hasSeveralValues(only.typeIn(type), depth + 1));
    }

    private List<PersonalFields.Rule> leadingToAMark() {
        Set<String> useful = new HashSet<>(Set.of(PersonalFields.SUBJECT, PersonalFields.PERSONAL));
        List<PersonalFields.Rule> kept;
        do {
            kept = rules.stream()
                    .filter(rule -> useful.contains(rule.meaning()))
                    .toList();
        } while (useful.addAll(kept.stream().map(PersonalFields.Rule::node).toList()));
        return kept;
    }
}
