package io.outboxee.internal.platform.listener;

import jakarta.ejb.Singleton;
import jakarta.ejb.Stateful;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionManagement;
import jakarta.ejb.TransactionManagementType;
import jakarta.enterprise.inject.Stereotype;
import jakarta.enterprise.inject.spi.AnnotatedMethod;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.interceptor.InterceptorBinding;
import jakarta.transaction.Transactional;
import java.lang.annotation.Annotation;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What the container does about a transaction around a method, as its annotations declare it. */
public enum Demarcation {
    NONE,
    BEAN_MANAGED,
    REQUIRED,
    REQUIRES_NEW,
    MANDATORY,
    SUPPORTS,
    NOT_SUPPORTED,
    NEVER;

    public static Demarcation of(AnnotatedType<?> type, AnnotatedMethod<?> method) {
        if (Stream.of(Stateless.class, Stateful.class, Singleton.class).anyMatch(type::isAnnotationPresent)) {
            return ofSessionBean(type, method);
        }
        return transactional(method.getAnnotations())
                .or(() -> transactional(type.getAnnotations()))
                .map(declared -> valueOf(declared.value().name()))
                .orElse(NONE);
    }

    /** Whether a call from outside any transaction gets one of its own. */
    public boolean beginsTransaction() {
        return this == REQUIRED || this == REQUIRES_NEW;
    }

    boolean joinsCaller() {
        return this == NONE || this == REQUIRED || this == MANDATORY || this == SUPPORTS;
    }

    private static Demarcation ofSessionBean(AnnotatedType<?> type, AnnotatedMethod<?> method) {
        TransactionManagement management = type.getAnnotation(TransactionManagement.class);
        if (management != null && management.value() == TransactionManagementType.BEAN) {
            return BEAN_MANAGED;
        }
        return Optional.ofNullable(method.getAnnotation(TransactionAttribute.class))
                .or(() -> Optional.ofNullable(method.getDeclaringType().getAnnotation(TransactionAttribute.class)))
                .map(declared -> valueOf(declared.value().name()))
                .orElse(REQUIRED);
    }

    // A bean also gets @Transactional from a stereotype, or from another interceptor binding, that is annotated with
    // it.
    private static Optional<Transactional> transactional(Collection<Annotation> annotations) {
        return annotations.stream()
                .filter(Transactional.class::isInstance)
                .map(Transactional.class::cast)
                .findFirst()
                .or(() -> annotations.stream()
                        .map(Annotation::annotationType)
                        .filter(kind -> kind.isAnnotationPresent(Stereotype.class)
                                || kind.isAnnotationPresent(InterceptorBinding.class))
                        .flatMap(kind -> transactional(List.of(kind.getAnnotations())).stream())
                        .findFirst());
    }
}
