package io.outboxee.internal.ejb;

import io.outboxee.EventPublisher;
import io.outboxee.internal.broker.Broker;
import io.outboxee.internal.config.ConfigException;
import io.outboxee.internal.config.Key;
import io.outboxee.internal.log.LogText;
import io.outboxee.spi.Downstream;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.NormalScope;
import jakarta.enterprise.inject.spi.Bean;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds what {@code relay.downstream-provider} names. The application's own bean goes before a broker of its name. */
record DownstreamChoice(String name, List<Bean<?>> beans) {

    private static final Pattern THE_OUTBOX = Pattern.compile(
            "(?i)outbox|database|postgres(ql)?|memory|(" + Pattern.quote(EventPublisher.class.getPackageName())
                    + "\\.(internal\\.ingest\\.)?)?(Cdi)?EventPublisher");

    Optional<Bean<?>> bean() {
        List<Bean<?>> named = beans.stream().filter(this::isNamed).toList();
        if (named.size() > 1) {
            throw refusal("that fits several beans: " + describe(named) + ". Give one a @Named name, and use that");
        }
        named.forEach(this::checkScope);
        return named.stream().findAny();
    }

    Broker broker() {
        if (THE_OUTBOX.matcher(name).matches()) {
            throw refusal("that is the outbox itself, which would store each event again for ever. " + advice());
        }
        return Broker.named(name).orElseThrow(() -> refusal("there is no such downstream. " + advice()));
    }

    // A producer's bean has the class among its types; a session bean behind an interface does not.
    private boolean isNamed(Bean<?> bean) {
        return name.equals(bean.getName())
                || Stream.concat(Stream.of(bean.getBeanClass()), bean.getTypes().stream())
                        .anyMatch(type -> type instanceof Class<?> named
                                && Downstream.class.isAssignableFrom(named)
                                && (name.equals(named.getName())
                                        || name.equals(named.getName().replace('$', '.'))
                                        || name.equals(named.getSimpleName())));
    }

    private void checkScope(Bean<?> bean) {
        if (bean.getScope().isAnnotationPresent(NormalScope.class) && bean.getScope() != ApplicationScoped.class) {
            throw refusal(
                    "@" + bean.getScope().getSimpleName() + " is not active in the relay. Use @ApplicationScoped");
        }
    }

    private String advice() {
        return "Use one of " + Arrays.toString(Broker.values()) + ", or the class name or @Named name of a bean that"
                + " implements " + Downstream.class.getName() + " and has a scope such as @ApplicationScoped. This"
                + " application has " + (beans.isEmpty() ? "no such bean" : describe(beans));
    }

    private static List<String> describe(List<Bean<?>> beans) {
        return beans.stream()
                .map(bean ->
                        bean.getBeanClass().getName() + (bean.getName() == null ? "" : " (" + bean.getName() + ")"))
                .sorted()
                .toList();
    }

    private ConfigException refusal(String reason) {
        return new ConfigException(Key.RELAY_DOWNSTREAM + " is " + LogText.quote(name) + ", but " + reason);
    }
}
