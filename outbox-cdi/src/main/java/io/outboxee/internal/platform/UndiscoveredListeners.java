package io.outboxee.internal.platform;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.outboxee.internal.platform.listener.BeanMethod;
import jakarta.enterprise.inject.Vetoed;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.System.Logger.Level;
import java.lang.reflect.Modifier;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * Finds listeners and upcasts in classes that are not beans, such as one with no scope annotation. Their events would be
 * acknowledged without being heard. CDI tells an extension nothing about such classes, so they are looked for here.
 */
final class UndiscoveredListeners {

    private static final System.Logger LOG = System.getLogger(UndiscoveredListeners.class.getName());

    private UndiscoveredListeners() {}

    /** The message that stops the deployment, if one of these classes has a listener that CDI has not discovered. */
    static Optional<String> among(Collection<Class<?>> annotated, Predicate<Class<?>> discovered) {
        List<Class<?>> missed = annotated.stream()
                .filter(type -> isMeantToListen(type) && !discovered.test(type))
                .toList();
        return missed.isEmpty()
                ? Optional.empty()
                : Optional.of("The " + marksIn(missed) + " methods of "
                        + missed.stream().map(Class::getName).sorted().collect(Collectors.joining(", "))
                        + " cannot work: CDI has not discovered them. Put them on a class with a scope such as"
                        + " @ApplicationScoped, or mark the class @Vetoed if it is not meant to listen");
    }

    /** The annotations on these classes' methods, as a message names them. */
    static String marksIn(List<Class<?>> types) {
        return BeanMethod.MARKS.stream()
                .filter(mark -> types.stream()
                        .flatMap(type -> Stream.of(type.getDeclaredMethods(), type.getMethods()))
                        .flatMap(Arrays::stream)
                        .anyMatch(method -> method.isAnnotationPresent(mark)))
                .map(mark -> "@" + mark.getSimpleName())
                .collect(Collectors.joining(" and "));
    }

    /**
     * The classes that mention one of these texts, in the jars that hold these beans. WARs are left out, since the server
     * itself scans those for {@link WarInitializer}.
     */
    static List<Class<?>> inJarsOf(Collection<Class<?>> beans, List<String> texts) {
        List<Class<?>> annotated = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        for (Class<?> bean : beans) {
            CodeSource source = bean.getProtectionDomain().getCodeSource();
            URL jar = source == null ? null : source.getLocation();
            if (jar == null || jar.toString().matches(".*(WEB-INF.*|\\.war/?)") || !seen.add(jar.toString())) {
                continue;
            }
            try {
                filesThatMention(texts, jar)
                        .forEach(file -> load(file, bean.getClassLoader()).ifPresent(annotated::add));
            } catch (IOException | URISyntaxException unreadable) {
                LOG.log(Level.INFO, "Could not look for listeners and events in " + jar + ": " + unreadable);
            }
        }
        return annotated;
    }

    private static Optional<Class<?>> load(String file, ClassLoader loader) {
        String name = file.substring(0, file.length() - ".class".length()).replace('/', '.');
        try {
            return Optional.of(Class.forName(name, false, loader));
        } catch (ClassNotFoundException | LinkageError unloadable) {
            LOG.log(Level.INFO, "Could not tell whether " + name + " is a listener or an event: " + unloadable);
            return Optional.empty();
        }
    }

    private static List<String> filesThatMention(List<String> texts, URL jar) throws IOException, URISyntaxException {
        List<String> files = new ArrayList<>();
        // Payara unpacks a module into a folder. On WildFly, its URL opens as a ZipInputStream, which must not be
        // wrapped in another.
        if (jar.getProtocol().equals("file") && Files.isDirectory(Path.of(jar.toURI()))) {
            Path root = Path.of(jar.toURI());
            try (Stream<Path> tree = Files.walk(root)) {
                for (Path file :
                        tree.filter(each -> each.toString().endsWith(".class")).toList()) {
                    if (mentions(texts, Files.readAllBytes(file))) {
                        files.add(root.relativize(file).toString().replace(File.separatorChar, '/'));
                    }
                }
            }
            return files;
        }
        try (InputStream in = jar.openStream();
                ZipInputStream zip = in instanceof ZipInputStream already ? already : new ZipInputStream(in)) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                if (entry.getName().endsWith(".class") && mentions(texts, zip.readAllBytes())) {
                    files.add(entry.getName());
                }
            }
        }
        return files;
    }

    private static boolean mentions(List<String> texts, byte[] classFile) {
        return texts.stream().anyMatch(new String(classFile, ISO_8859_1)::contains);
    }

    private static boolean isMeantToListen(Class<?> type) {
        return Arrays.stream(type.getDeclaredMethods())
                        .anyMatch(method -> BeanMethod.MARKS.stream().anyMatch(method::isAnnotationPresent))
                && (type.isInterface() || !Modifier.isAbstract(type.getModifiers()))
                && !type.isAnnotationPresent(Vetoed.class)
                && !type.getPackage().isAnnotationPresent(Vetoed.class);
    }
}
