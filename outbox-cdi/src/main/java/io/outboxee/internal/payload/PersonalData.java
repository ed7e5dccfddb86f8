package io.outboxee.internal.payload;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.row.ErasureMarks;
import io.outboxee.internal.row.RowJson;
import io.outboxee.internal.row.Subject;
import jakarta.json.JsonValue;
import java.lang.System.Logger.Level;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one application knows of the personal values in its events. A row tells where they were when it was written. The
 * classes tell it for rows that are older than their annotations or came from elsewhere.
 */
public final class PersonalData {
    private static final System.Logger LOG = System.getLogger(PersonalData.class.getName());

    // It fills the eventId of a payload that has none, which a class may declare as a UUID or refuse if it is blank.
    private static final String ANY_EVENT_ID = new UUID(0, 0).toString();

    private final PayloadCodec codec;
    private final PayloadReader reader;
    private final List<Listening> listeners;

    private final Map<Type, MarkedType> types = new ConcurrentHashMap<>();
    private final Map<String, Set<Class<?>>> classesByName = new ConcurrentHashMap<>();

    /** The listeners include the upcasts. */
    public PersonalData(PayloadCodec codec, PayloadReader reader, List<Listening> listeners) {
        this.codec = codec;
        this.reader = reader;
        this.listeners = List.copyOf(listeners);
    }

    /** At deployment. Throws {@link IllegalArgumentException}, with a line for each mark that cannot work. */
    public void checkTypes() {
        refuseProblems(Stream.concat(
                        listeners.stream().flatMap(listener -> listener.payload().targets().stream()),
                        namedTypes().flatMap(this::upcastResults))
                .filter(target -> !Modifier.isAbstract(Types.raw(target).getModifiers()))
                .map(this::marked));
    }

    /** Those of the classes that are events, and have a mark at any depth. */
    public static List<Class<?>> markedEvents(Collection<Class<?>> found) {

        List<Class<?>> events = new ArrayList<>();
        for (Class<?> type : found) {
            try {
                if (!Modifier.isAbstract(type.getModifiers())
                        && EventClass.of(type).stored()
                        && new MarkedType(type, PayloadCodec.standard().mappings(), Set.of()).hasMarks()) {
                    events.add(type);
                }
            } catch (LinkageError | TypeNotPresentException incomplete) {
                LOG.log(Level.DEBUG, "Could not look for personal fields in " + type.getName(), incomplete);
            }
        }
        return events;
    }

    /** Adds event classes that nobody here may listen for. It throws as {@link #checkTypes} does. */
    public void add(Collection<Class<?>> events) {
        refuseProblems(events.stream().map(this::marked));
        events.forEach(type -> EventClass.of(type).names().forEach(name -> remember(name, type)));
    }

    /**
     * The value of the header {@link ErasureMarks#FIELDS} for a payload, if it has any marks. Throws {@link
     * IllegalArgumentException} if one cannot work.
     */
    public Optional<String> describe(String eventType, Object payload) {
        MarkedType type = marked(payload.getClass());
        if (type.isOpen()) {
            Set<Class<?>> found = classesIn(payload);
            if (!type.covers(found)
                    && found.stream().anyMatch(each -> marked(each).hasMarks())) {
                type = new MarkedType(payload.getClass(), codec.mappings(), found);
            }
        }
        if (!type.hasMarks()) {
            return Optional.empty();
        }
        refuseProblems(Stream.of(type));
        if (EventClass.of(payload.getClass()).name().equals(eventType)) {
            remember(eventType, payload.getClass());
        }
        return Optional.of(type.fields().toString());
    }

    /** The types whose subject an upcast may spell otherwise than their rows do. */
    public Set<String> upcastTypes() {
        Upcasts upcasts = reader.upcasts();
        return namedTypes()
                .filter(type ->
                        !(upcasts.ofJson(type).isEmpty() && upcasts.chain(type).isEmpty()))
                .filter(type -> !withUpcastResults(type, classesOf(type)).isEmpty())
                .collect(Collectors.toSet());
    }

    /**
     * Makes the subject's personal values in one payload null.
     *
     * @param described the row's header {@link ErasureMarks#FIELDS}
     * @throws Misfit if the payload is not JSON
     */
    public Erased erase(Subject subject, String eventType, @Nullable String described, String payload) {
        JsonValue json = ParsedPayload.parse(payload, true);
        List<Type> classes = classesOf(eventType);
        List<List<String>> byName = Stream.concat(
                        Stream.ofNullable(described).map(PersonalFields::parse),
                        classes.stream().map(type -> marked(type).fields()))
                .flatMap(fields -> fields.placesOf(subject, json).stream())
                .toList();
        Set<String> known = byName.stream().flatMap(List::stream).collect(Collectors.toSet());
        List<Type> readers = withUpcastResults(eventType, classes);
        List<ValueOrigins.Traced> traced = readers.stream()
                .flatMap(type ->
                        new ValueOrigins(text -> read(eventType, text, type), subject).find(json, known).stream())
                .toList();
        Set<String> places = new HashSet<>(known);
        traced.forEach(each -> places.addAll(each.pointers()));
        String erased = places.isEmpty()
                ? payload
                : RowJson.escapedLike(payload, JsonPlaces.replaced(json, places, JsonValue.NULL));
        boolean isNamed = !byName.isEmpty() || !traced.isEmpty();
        // A payload that its class cannot read may have the personal values where nobody looks.
        boolean mayHideValues = (isNamed || mayBeAbout(subject, eventType, List.of(payload)))
                && readers.stream()
                        .anyMatch(type -> read(eventType, erased, type).isEmpty());
        return new Erased(
                isNamed ? Optional.of(erased) : Optional.empty(),
                mayHideValues || !traced.stream().allMatch(ValueOrigins.Traced::isComplete));
    }

    /**
     * Empties a message that is not JSON, as nobody can tell the personal values in it. That must never hit another's event.
     *
     * @param texts the parts of the message, or several readings of one part
     */
    public Erased eraseUnreadable(Subject subject, String eventType, List<String> texts) {
        return subject.owns(texts, subjectFields(eventType))
                ? new Erased(Optional.of("{}"), false)
                : new Erased(Optional.empty(), mayBeAbout(subject, eventType, texts));
    }

    /** A number or a word may be there by chance, and so does not count if each subject field names somebody else. */
    private boolean mayBeAbout(Subject subject, String eventType, List<String> texts) {
        return texts.stream().anyMatch(subject::isMentionedIn)
                && (subject.isUnmistakable()
                        || !subject.namesOnlyOthers(texts, subjectFields(eventType))
                        || subjectFieldsOf(eventType)
                                .anyMatch(field -> !subject.namesOnlyOthers(
                                        texts, name -> Mappings.bare(name).equals(field))));
    }

    /**
     * Tells the names of the {@code DataSubject} fields of a type. A broken message may name no type, so those of other
     * types count too if they say whose id they hold, as {@code customerId} does and {@code id} does not.
     */
    private Predicate<String> subjectFields(String eventType) {
        Set<String> names = Stream.concat(
                        subjectFieldsOf(eventType),
                        Stream.concat(classesByName.keySet().stream(), namedTypes())
                                .flatMap(this::subjectFieldsOf)
                                .filter(name -> name.matches(".+id")))
                .collect(Collectors.toSet());
        return name -> names.contains(Mappings.bare(name));
    }

    private Stream<String> subjectFieldsOf(String eventType) {
        return withUpcastResults(eventType, classesOf(eventType)).stream()
                .flatMap(type -> marked(type).fields().rules().stream())
                .filter(rule -> rule.meaning().equals(PersonalFields.SUBJECT))
                .map(PersonalFields.Rule::member);
    }

    /** Reads through any upcasts. A failure only makes it empty, as the exception may quote a value. */
    private Optional<Object> read(String eventType, String payload, Type type) {
        try {
            EventEnvelope event = EventEnvelope.builder()
                    .eventType(eventType)
                    .eventId(ANY_EVENT_ID)
                    .createdAt(Instant.EPOCH)
                    .headers(Map.of(ErasureMarks.ERASED, "1"))
                    .payload(payload)
                    .build();
            return Optional.of(reader.read(event, PayloadType.of(type, Types.raw(type), Object.class)));
        } catch (Exception | AssertionError unreadable) {
            return Optional.empty();
        }
    }

    private Stream<String> namedTypes() {
        return listeners.stream().flatMap(listener -> listener.types().exact().stream());
    }

    private Stream<Type> upcastResults(String eventType) {
        return reader.upcasts().chain(eventType).stream().map(Upcaster::to);
    }

    private List<Type> withUpcastResults(String eventType, List<Type> classes) {
        return Stream.concat(
                        classes.stream(),
                        upcastResults(eventType).filter(type -> marked(type).hasMarks()))
                .distinct()
                .toList();
    }

    /** The classes with marks that are written or read as this type. */
    private List<Type> classesOf(String eventType) {
        return Stream.<Type>concat(
                        classesByName.getOrDefault(eventType, Set.of()).stream(),
                        listeners.stream()
                                .filter(listener -> listener.types().test(eventType))
                                .flatMap(listener -> listener.payload().findTarget(eventType).stream()))
                .filter(type -> marked(type).hasMarks())
                .distinct()
                .toList();
    }

    private void remember(String eventType, Class<?> type) {
        classesByName
                .computeIfAbsent(eventType, unused -> ConcurrentHashMap.newKeySet())
                .add(type);
    }

    private MarkedType marked(Type type) {
        MarkedType known = types.get(type);
        return known != null
                ? known
                : types.computeIfAbsent(type, unused -> new MarkedType(type, codec.mappings(), Set.of()));
    }

    /** Leaves out what the application writes itself, since its JSON need not resemble its fields. */
    private Set<Class<?>> classesIn(Object payload) {
        Predicate<Object> isMapped = value -> Kind.of(value.getClass()) == Kind.BEAN
                && !codec.mappings().of(value.getClass()).isWrittenByApplication();
        return Property.valuesIn(
                        payload, (owner, each) -> isMapped.test(owner) && !Property.isRewrittenBy(each.annotations()))
                .stream()
                .filter(isMapped)
                .<Class<?>>map(Object::getClass)
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static void refuseProblems(Stream<MarkedType> types) {
        List<String> problems =
                types.flatMap(type -> type.problems().stream()).distinct().toList();
        if (!problems.isEmpty()) {
            throw new IllegalArgumentException(String.join("\n", problems));
        }
    }

    /**
     * What an erasure makes of one payload.
     *
     * @param payload the new text, which is the old one if nothing was left to erase. Empty if it does not name the subject.
     * @param isInDoubt whether it may still hold personal values of the subject
     */
    public record Erased(Optional<String> payload, boolean isInDoubt) {}
}
