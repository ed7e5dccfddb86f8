package io.outboxee.internal.platform.listener;

import io.outboxee.EventListener;
import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.payload.EventClass;
import io.outboxee.internal.payload.Listening;
import io.outboxee.internal.payload.PayloadCheck;
import io.outboxee.internal.payload.PayloadCodec;
import io.outboxee.internal.payload.PayloadType;
import io.outboxee.internal.row.ColumnText;
import jakarta.enterprise.inject.spi.AnnotatedMethod;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.Bean;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The application's listeners, and all that is wrong with them. */
public final class ListenerCatalog {

    private static final int MAX_TYPE_NAME = 255;

    private final OutboxConfig config;
    private final Map<String, ListenerMethod> byId = new HashMap<>();
    private final Map<String, Class<?>> listenedClasses = new HashMap<>();
    private final Map<String, Listening> listening = new TreeMap<>();
    private final List<String> problems = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    public ListenerCatalog(OutboxConfig config) {
        this.config = config;
    }

    /** Adds the bean's listener methods, inherited ones included. */
    public void add(Bean<?> bean, AnnotatedType<?> type) {
        Class<?> beanClass = type.getJavaClass();
        type.getMethods().stream()
                .filter(annotated -> annotated.isAnnotationPresent(EventListener.class)
                        && !annotated.getJavaMember().isBridge()
                        && !Overrides.isOverridden(annotated.getJavaMember(), beanClass))
                .forEach(annotated -> add(bean, type, annotated));
    }

    /** Each names a method and says what to do. Any of them stops the deployment. */
    public List<String> problems() {
        return problems.stream().sorted().toList();
    }

    /** Each names a method that a session bean may refuse to call. None of them stops the deployment. */
    public List<String> warnings() {
        return warnings.stream().sorted().toList();
    }

    /** The payload check for these listeners. */
    public PayloadCheck payloadCheck(PayloadCodec codec) {
        return new PayloadCheck(config.payloadCheck(), codec, List.copyOf(listening.values()), this::isSubscribed);
    }

    private boolean isSubscribed(String eventType) {
        return byId.values().stream().anyMatch(listener -> listener.types().test(eventType))
                || (config.relay().downstream() != null
                        && config.relay().events().test(eventType));
    }

    /** The event types that some listener names with no wildcard. */
    public Set<String> exactTypes() {
        return byId.values().stream()
                .flatMap(listener -> listener.types().exact().stream())
                .collect(Collectors.toUnmodifiableSet());
    }

    /** By order, class name and method name. Overloads, which share all three, go by their ids. */
    public List<ListenerMethod> inCallingOrder() {
        return byId.values().stream()
                .sorted(Comparator.comparingInt(ListenerMethod::order)
                        .thenComparing(
                                listener -> listener.bean().getBeanClass().getName())
                        .thenComparing(listener -> listener.declared().getName())
                        .thenComparing(ListenerMethod::id))
                .toList();
    }

    static String problem(String method, @Nullable String reason) {
        return "@EventListener " + method + " cannot work: " + reason;
    }

    private void add(Bean<?> bean, AnnotatedType<?> type, AnnotatedMethod<?> annotated) {
        String name = ListenerMethod.nameOf(type.getJavaClass(), annotated.getJavaMember());
        try {
            add(new ListenerRules(bean, type, annotated).check(config), annotated);
        } catch (IllegalArgumentException broken) {
            problems.add(problem(name, broken.getMessage()));
        }
        Permissions.warning(type.getJavaClass(), annotated.getJavaMember())
                .ifPresent(reason -> warnings.add("@EventListener " + name + " may be denied: " + reason));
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

        listening.put(listener.id(), new Listening(listener.name(), listener.types(), byName, payload));
        payload.classes().forEach((name, type) -> {
            if (byName || EventClass.of(type).stored()) {
                ColumnText.name("a type name of " + type.getName(), name, MAX_TYPE_NAME);
                PayloadType.claimName(name, type, listenedClasses);
            }
        });
    }
}
