package io.outboxee.internal.platform.listener;

import io.outboxee.EventListener;
import io.outboxee.OnRebuild;
import io.outboxee.Upcast;
import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.payload.EventClass;
import io.outboxee.internal.payload.Listening;
import io.outboxee.internal.payload.PayloadCheck;
import io.outboxee.internal.payload.PayloadCodec;
import io.outboxee.internal.payload.PayloadReader;
import io.outboxee.internal.payload.PayloadType;
import io.outboxee.internal.payload.PersonalData;
import io.outboxee.internal.payload.Upcaster;
import io.outboxee.internal.payload.Upcasts;
import io.outboxee.internal.row.ColumnText;
import io.outboxee.internal.row.TypePatterns;
import jakarta.enterprise.inject.spi.AnnotatedMethod;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.Bean;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The application's listeners and upcasts, and all that is wrong with them. */
public final class ListenerCatalog {

    private static final int MAX_TYPE_NAME = 255;

    private final OutboxConfig config;
    private final Map<String, ListenerMethod> byId = new HashMap<>();
    private final Map<String, Class<?>> listenedClasses = new HashMap<>();
    private final Map<String, Listening> listening = new TreeMap<>();
    private final Map<Upcaster, BeanMethod> upcastMethods = new HashMap<>();
    private Upcasts upcasts = new Upcasts(List.of());
    private final RebuildMethods rebuildMethods = new RebuildMethods();
    private final List<String> problems = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    public ListenerCatalog(OutboxConfig config) {
        this.config = config;
    }

    /** Adds the bean's listeners and upcasts, inherited ones included. */
    public void add(Bean<?> bean, AnnotatedType<?> type) {
        addEach(type, EventListener.class, annotated -> addListener(bean, type, annotated));
        addEach(type, Upcast.class, annotated -> addUpcast(bean, type, annotated));
        addEach(type, OnRebuild.class, annotated -> rebuildMethods.add(bean, type, annotated, config));
    }

    /** A method that breaks a rule is refused with an {@link IllegalArgumentException}, which becomes one of the problems. */
    private void addEach(AnnotatedType<?> type, Class<? extends Annotation> mark, Consumer<AnnotatedMethod<?>> add) {
        BeanMethod.marked(type, mark).forEach(annotated -> {
            try {
                add.accept(annotated);
            } catch (IllegalArgumentException broken) {
                problems.add(problem(
                        mark, BeanMethod.nameOf(type.getJavaClass(), annotated.getJavaMember()), broken.getMessage()));
            }
        });
    }

    /** Each names a method and says what to do. Any of them stops the deployment. */
    public List<String> problems() {
        Set<String> subscriptions =
                listeners().map(ListenerMethod::subscription).collect(Collectors.toSet());
        return Stream.of(problems, upcasts.problems(), rebuildMethods.problems(subscriptions))
                .flatMap(Collection::stream)
                .sorted()
                .toList();
    }

    /** Each names a method that a session bean may refuse to call. None of them stops the deployment. */
    public List<String> warnings() {
        return warnings.stream().sorted().toList();
    }

    /** The payload check for these listeners. */
    public PayloadCheck payloadCheck(PayloadCodec codec) {
        return new PayloadCheck(config.payloadCheck(), codec, List.copyOf(listening.values()), this::isSubscribed);
    }

    /** What reads events for these listeners. The function gives the way to call an upcast on its bean. */
    public PayloadReader reader(PayloadCodec codec, Function<BeanMethod, Invoker> invokers) {
        Map<Upcaster, PayloadReader.Call> calls = new HashMap<>();
        upcastMethods.forEach((upcast, method) -> {
            Invoker invoker = invokers.apply(method);
            calls.put(upcast, old -> invoker.call(new Object[] {old}));
        });
        return new PayloadReader(codec, upcasts, calls);
    }

    /** What these listeners and upcasts tell of personal values. */
    public PersonalData personalData(PayloadCodec codec, PayloadReader reader) {
        return new PersonalData(codec, reader, List.copyOf(listening.values()));
    }

    public RebuildMethods rebuildMethods() {
        return rebuildMethods;
    }

    public Upcasts upcasts() {
        return upcasts;
    }

    /**
     * The classes that listeners and upcasts fill from the JSON of this type. The newer classes that such an event then
     * becomes are in {@link Upcasts#chain(String)}.
     */
    public Set<Class<?>> classesReading(String storedType) {
        return listening.values().stream()
                .flatMap(each -> each.classFor(storedType).stream())
                .collect(Collectors.toUnmodifiableSet());
    }

    private Stream<ListenerMethod> listeners() {
        return byId.values().stream().map(listener -> listener.with(upcasts));
    }

    private boolean isSubscribed(String eventType) {
        return listeners().anyMatch(listener -> listener.types().test(eventType))
                || (config.relay().downstream() != null
                        && config.relay().events().test(eventType));
    }

    /** The event types that some listener names with no wildcard. */
    public Set<String> exactTypes() {
        return listeners()
                .flatMap(listener -> listener.types().exact().stream())
                .collect(Collectors.toUnmodifiableSet());
    }

    /** By order, class name and method name. Overloads, which share all three, go by their ids. */
    public List<ListenerMethod> inCallingOrder() {
        return listeners()
                .sorted(Comparator.comparingInt(ListenerMethod::order)
                        .thenComparing(listener ->
                                listener.method().bean().getBeanClass().getName())
                        .thenComparing(listener -> listener.method().declared().getName())
                        .thenComparing(ListenerMethod::id))
                .toList();
    }

    static String problem(Class<? extends Annotation> mark, String method, @Nullable String reason) {
        return "@" + mark.getSimpleName() + " " + method + " cannot work: " + reason;
    }

    private void addListener(Bean<?> bean, AnnotatedType<?> type, AnnotatedMethod<?> annotated) {
        add(new ListenerRules(bean, type, annotated).check(config), annotated);
        String name = BeanMethod.nameOf(type.getJavaClass(), annotated.getJavaMember());
        Permissions.warning(type.getJavaClass(), annotated.getJavaMember())
                .ifPresent(reason -> warnings.add("@EventListener " + name + " may be denied: " + reason));
    }

    private void addUpcast(Bean<?> bean, AnnotatedType<?> type, AnnotatedMethod<?> annotated) {
        Method method = annotated.getJavaMember();
        String name = BeanMethod.nameOf(type.getJavaClass(), method);
        Upcaster upcast = Upcaster.of(name, annotated.getAnnotation(Upcast.class), method, type.getJavaClass());
        upcast.types().forEach(stored -> ColumnText.name("its event type", stored, MAX_TYPE_NAME));
        upcastMethods.put(upcast, BeanMethod.of(bean, type, method));
        upcasts = new Upcasts(upcastMethods.keySet());
        PayloadType old = PayloadType.of(upcast.from(), Object.class, type.getJavaClass());
        listening.put(
                upcast.toString(),
                new Listening("@Upcast " + name, TypePatterns.exactly(Set.copyOf(upcast.types())), false, old));
    }

    private void add(ListenerMethod listener, AnnotatedMethod<?> annotated) {
        ListenerMethod other = byId.putIfAbsent(listener.id(), listener);
        if (other != null) {
            throw new IllegalArgumentException("its id " + LogText.quote(listener.id()) + " is also that of "
                    + other.name() + "; give each an id of its own");
        }
        PayloadType payload = listener.parameters().payload();
        if (payload == null) {
            return;
        }
        // With patterns, a plain class is only a shape to decode into, and its name means nothing.
        boolean byName = annotated.getAnnotation(EventListener.class).value().length == 0;

        listening.put(
                listener.id(), new Listening("@EventListener " + listener.name(), listener.types(), byName, payload));
        payload.classes().forEach((name, type) -> {
            if (byName || EventClass.of(type).stored()) {
                ColumnText.name("a type name of " + type.getName(), name, MAX_TYPE_NAME);
                PayloadType.claimName(name, type, listenedClasses);
            }
        });
    }
}
