package io.outboxee.test.internal;

import io.outboxee.internal.log.LogText;
import io.outboxee.internal.payload.Upcasts;
import io.outboxee.internal.platform.listener.ListenerMethod;
import io.outboxee.internal.row.ColumnText;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.row.RowJson;
import io.outboxee.internal.row.Subject;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps a sample of each new shape that a test fires, and checks that all kept ones still reach the listeners whole. */
final class Samples {
    private final Map<List<Object>, Sample> fired = new LinkedHashMap<>();

    void fired(NewRow row, Object event) {
        JsonValue payload = RowJson.tree(row.payload());
        Set<String> shape = Shape.of(event, payload);
        fired.putIfAbsent(
                List.of(row.eventType(), shape),
                new Sample(row.eventType(), Sample.ReadBy.NOBODY, payload, Set.of(), shape));
    }

    /** Throws {@link AssertionError} that names each sample and value that would not arrive. */
    void keepAndCheck(Path folder, WholeApplication application) {
        // The mapper or a customizer is missing, so the tests that have it must do this.
        if (application.hasLackedABean()) {
            return;
        }
        Map<Path, Sample> kept = readAll(folder);
        for (Sample event : fired.values()) {
            toKeep(event, kept.values(), application).ifPresent(sample -> kept.put(sample.writeInto(folder), sample));
        }
        List<String> problems = new ArrayList<>();
        kept.forEach((file, sample) -> {
            Optional<String> problem = problemOf(sample, application);
            if (!application.hasLackedABean()) {
                problem.ifPresent(text -> problems.add("The sample " + file + " of \"" + sample.type() + "\" " + text));
            }
        });
        if (!problems.isEmpty()) {
            throw new AssertionError(String.join("\n\n", problems)
                    + "\n\nDelete a sample only if no event like it is stored anywhere, or ever will be.");
        }
    }

    private static Map<Path, Sample> readAll(Path folder) {
        Map<Path, Sample> kept = new TreeMap<>();
        try (Stream<Path> files = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
            files.filter(file -> file.toString().endsWith(".json")).forEach(file -> kept.put(file, Sample.read(file)));
        } catch (IOException unreadable) {
            throw new UncheckedIOException("The samples in " + folder + " cannot be read", unreadable);
        }
        return kept;
    }

    /**
     * Only an event with a trait that no sample has is kept, so tests with random values soon stop adding files. One that
     * cannot be read today was fired to make a test fail.
     */
    private static Optional<Sample> toKeep(Sample event, Collection<Sample> kept, WholeApplication application) {
        List<ListenerMethod> readers = application.readersOf(event.type());
        Sample.ReadBy readBy = readers.stream().anyMatch(application::isInModule)
                ? Sample.ReadBy.APPLICATION
                : readers.isEmpty() ? Sample.ReadBy.NOBODY : Sample.ReadBy.TEST;
        Set<String> known = kept.stream()
                .filter(each ->
                        each.type().equals(event.type()) && each.readBy().compareTo(readBy) >= 0)
                .flatMap(each -> each.shape().stream())
                .collect(Collectors.toSet());
        if (known.containsAll(event.shape())) {
            return Optional.empty();
        }
        // What only this test's own listener reads, the other tests would take for lost.
        List<ListenerMethod> lasting = readBy == Sample.ReadBy.APPLICATION
                ? readers.stream().filter(application::isInModule).toList()
                : readers;
        boolean readable =
                refusal(readers, event, event.payload().toString(), application).isEmpty();
        Set<String> lost = readable ? lost(lasting, event, application).keySet() : Set.of();
        return application.hasLackedABean() || !readable
                ? Optional.empty()
                : Optional.of(new Sample(event.type(), readBy, event.payload(), lost, event.shape()));
    }

    private static Optional<String> problemOf(Sample sample, WholeApplication application) {
        List<ListenerMethod> readers = application.readersOf(sample.type());
        String upcast = "\n  @Upcast(\"" + sample.type() + "\") public %s upgrade(JsonObject stored) { ... }";
        if (readers.isEmpty()) {
            return sample.readBy() != Sample.ReadBy.APPLICATION || application.names(sample.type())
                    ? Optional.empty()
                    : Optional.of(
                            "no longer reaches any listener. If its class has a new type name, add the old one to the"
                                    + " aliases of its @EventType. If another class has replaced it, add an upcast:"
                                    + upcast.replace("%s", "NewEvent"));
        }
        String remedy = "\nEvents like it may still be stored, so add an upcast to any bean:"
                + upcast.replace("%s", "JsonObject");
        Optional<String> refusal = refusal(readers, sample, sample.payload().toString(), application);
        if (refusal.isPresent()) {
            return Optional.of("cannot be read " + refusal.get() + remedy);
        }
        boolean mustArrive = sample.readBy() == Sample.ReadBy.APPLICATION
                || (sample.readBy() == Sample.ReadBy.TEST && application.names(sample.type()));
        Map<String, String> lost = mustArrive ? lost(readers, sample, application) : new HashMap<>();
        lost.keySet().removeAll(sample.mayBeLost());
        return lost.isEmpty()
                ? refusalOnceErased(readers, sample, application)
                : Optional.of("loses values that no listener gets any more:" + String.join("", lost.values()) + remedy
                        + "\nIf a value is dropped on purpose, list its path under \"mayBeLost\" in the sample.");
    }

    /** A listener may read only a part of an event, so a value is lost only if none of them gets it. */
    private static Map<String, String> lost(List<ListenerMethod> readers, Sample sample, WholeApplication application) {
        Upcasts upcasts = application.reader.upcasts();
        boolean isUpcast = !upcasts.ofJson(sample.type()).isEmpty()
                || !upcasts.chain(sample.type()).isEmpty();
        Map<String, String> lost = null;
        for (ListenerMethod listener : readers) {
            Map<String, String> own = new StoredText(
                            application.codec, json -> application.read(listener, sample, json), isUpcast)
                    .lost(sample.payload());
            if (lost == null) {
                lost = own;
            }
            lost.keySet().retainAll(own.keySet());
            if (lost.isEmpty()) {
                break;
            }
        }
        return lost == null ? new HashMap<>() : lost;
    }

    /** Any value of the sample may be a subject. */
    private static Optional<String> refusalOnceErased(
            List<ListenerMethod> readers, Sample sample, WholeApplication application) {
        String payload = sample.payload().toString();
        return StoredText.valuesOf(sample.payload()).values().stream()
                .map(value -> value instanceof JsonString text ? text.getString() : value.toString())
                .filter(text -> !text.isBlank() && text.length() <= ColumnText.MAX_IDENTIFIER && text.indexOf('\0') < 0)
                .distinct()
                .flatMap(text ->
                        application.personal.erase(new Subject(text), sample.type(), null, payload).payload().stream())
                .flatMap(erased -> refusal(readers, sample, erased, application).stream())
                .findFirst()
                .map(refusal -> "cannot be read, once it has been erased, " + refusal
                        + "\nConstructors and upcasts must accept null for a @Personal value.");
    }

    private static Optional<String> refusal(
            List<ListenerMethod> readers, Sample sample, String payload, WholeApplication application) {
        for (ListenerMethod listener : readers) {
            try {
                application.read(listener, sample, payload);
            } catch (RuntimeException failure) {
                return Optional.of("for " + listener.method().name() + ": " + LogText.describe(failure));
            }
        }
        return Optional.empty();
    }
}
