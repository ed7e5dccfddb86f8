package io.outboxee.internal.platform.listener;

import io.outboxee.EventListener;
import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.internal.payload.PayloadType;
import io.outboxee.internal.row.ColumnText;
import io.outboxee.internal.row.TypePatterns;
import jakarta.enterprise.inject.spi.AnnotatedMethod;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.Bean;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Checks one {@link EventListener} method. A broken rule is an {@link IllegalArgumentException} with the remedy. */
final class ListenerRules {

    private final Bean<?> bean;
    private final AnnotatedType<?> type;
    private final AnnotatedMethod<?> annotated;
    private final Method method;
    private final EventListener listener;

    ListenerRules(Bean<?> bean, AnnotatedType<?> type, AnnotatedMethod<?> annotated) {
        this.bean = bean;
        this.type = type;
        this.annotated = annotated;
        method = annotated.getJavaMember();
        listener = annotated.getAnnotation(EventListener.class);
    }

    ListenerMethod check(OutboxConfig config) {
        BeanMethod called = BeanMethod.of(bean, type, method);
        require(
                !isAsynchronous(type, annotated),
                "it must not be asynchronous: its event counts as delivered as soon as it returns");
        checkTransaction();
        Parameters parameters = parameters();

        return new ListenerMethod(
                id(),
                config.subscriptions().nameOrDefault(listener.subscription()),
                listener.order(),
                called,
                types(parameters),
                parameters,
                listener.batch(),
                Demarcation.of(type, annotated),
                listener.idempotent() ? config.connection(listener.connection()) : null);
    }

    static boolean isAsynchronous(AnnotatedType<?> type, AnnotatedMethod<?> annotated) {
        Class<?> returned = annotated.getJavaMember().getReturnType();
        // Compared by simple name, since Enterprise Beans, Concurrency and Fault Tolerance each have an @Asynchronous.
        boolean asynchronous = Stream.concat(annotated.getAnnotations().stream(), type.getAnnotations().stream())
                .map(Annotation::annotationType)
                .anyMatch(kind -> kind.getSimpleName().equals("Asynchronous"));
        return asynchronous
                || Future.class.isAssignableFrom(returned)
                || CompletionStage.class.isAssignableFrom(returned);
    }

    private void checkTransaction() {
        Demarcation demarcation = Demarcation.of(type, annotated);
        if (listener.idempotent()) {
            require(
                    !listener.id().isBlank(),
                    "idempotent = true needs an explicit id, so that a rename cannot empty its inbox");
            require(
                    demarcation.joinsCaller(),
                    "an idempotent listener must join the transaction that holds its inbox entry, but it is "
                            + demarcation + "; use REQUIRED");
        } else {
            require(
                    demarcation != Demarcation.MANDATORY,
                    "it is MANDATORY, but only an idempotent listener is called in a transaction; use REQUIRED");
            require(listener.connection().isBlank(), "connection names an inbox, and so needs idempotent = true");
        }
    }

    private String id() {
        String id = listener.id().isBlank()
                ? BeanMethod.nameOf(bean.getBeanClass(), method)
                : listener.id().strip();
        require(!id.equals(Subscriber.RELAY_ID), "the id " + Subscriber.RELAY_ID + " belongs to the relay");
        return ColumnText.identifier("its id", id);
    }

    private Parameters parameters() {
        require(listener.batch() >= 1, "batch is " + listener.batch() + ", but must be at least 1");
        Parameters parameters = Parameters.of(method, type.getJavaClass(), listener.batch() > 1);
        require(
                listener.batch() == 1 || parameters.lists() || listener.idempotent(),
                "batch needs a List parameter, or idempotent = true so that its calls share a transaction");
        return parameters;
    }

    private TypePatterns types(Parameters parameters) {
        PayloadType payload = parameters.payload();
        List<String> patterns =
                Arrays.stream(listener.value()).map(String::strip).toList();
        if (!patterns.isEmpty()) {
            require(!patterns.contains(""), "one of its patterns is blank");
            return TypePatterns.typed(patterns);
        }
        if (payload == null || payload.classes().isEmpty()) {
            throw new IllegalArgumentException(
                    "its parameters name no event type; give patterns, as in @EventListener(\"order.*\")"
                            + (!parameters.lists()
                                            && List.of(method.getParameterTypes())
                                                    .contains(List.class)
                                    ? ", or set batch to take a List of events"
                                    : ""));
        }
        payload.checkNamesEvents();
        return TypePatterns.exactly(payload.classes().keySet());
    }

    static void require(boolean rule, String otherwise) {
        if (!rule) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
