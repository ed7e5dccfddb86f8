package io.outboxee.internal.extension;

import io.outboxee.EventListener;
import jakarta.enterprise.inject.Vetoed;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.enterprise.inject.spi.DefinitionException;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.annotation.HandlesTypes;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stops a WAR with a listener that CDI has passed over, whose events would be acknowledged unheard. CDI cannot tell of a
 * class that it does not discover, but the servlet container's scan can.
 */
@HandlesTypes(EventListener.class)
public class UndiscoveredListeners implements ServletContainerInitializer {

    @Override
    public void onStartup(@Nullable Set<Class<?>> annotated, ServletContext context) {
        if (annotated == null || annotated.isEmpty()) {
            return;
        }
        OutboxExtension extension = CDI.current().getBeanManager().getExtension(OutboxExtension.class);
        List<String> missed = annotated.stream()
                .filter(type -> isMeantToListen(type) && !extension.hasDiscovered(type))
                .map(Class::getName)
                .sorted()
                .toList();
        if (!missed.isEmpty()) {
            throw new DefinitionException("The @EventListener methods of " + String.join(", ", missed)
                    + " cannot work: CDI has not discovered them. Put them on a class with a scope such as"
                    + " @ApplicationScoped, or mark the class @Vetoed if it is not meant to listen");
        }
    }

    private static boolean isMeantToListen(Class<?> type) {
        return Arrays.stream(type.getDeclaredMethods()).anyMatch(method -> method.isAnnotationPresent(EventListener.class))
                && (type.isInterface() || !Modifier.isAbstract(type.getModifiers()))
                && !type.isAnnotationPresent(Vetoed.class)
                && !type.getPackage().isAnnotationPresent(Vetoed.class);
    }
}
