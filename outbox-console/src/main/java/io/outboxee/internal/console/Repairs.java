package io.outboxee.internal.console;

import static jakarta.servlet.http.HttpServletResponse.SC_CONFLICT;

import io.outboxee.internal.admin.Fate;
import io.outboxee.internal.admin.Finder;
import io.outboxee.internal.admin.Match;
import io.outboxee.internal.admin.Repairer.Action;
import io.outboxee.internal.admin.Snapshot;
import io.outboxee.internal.admin.StoreAdmin;
import io.outboxee.internal.store.Work;
import io.outboxee.internal.store.admin.IdSpan;
import io.outboxee.internal.store.admin.Selection;
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The routes that count rows, change those very rows, and tell what became of them. For one request. */
final class Repairs {

    private static final int BATCHES_PER_REQUEST = 4;
    private static final int EVENTS_PER_REQUEST = BATCHES_PER_REQUEST * Snapshot.BATCH;
    private static final int LONGEST_SNAPSHOT = Fields.MAX_BODY - 16_384;

    private final StoreAdmin store;
    private final Finder finder;
    private final Audit audit;
    private final List<List<Match>> changed = new ArrayList<>();

    Repairs(StoreAdmin store, Audit audit) {
        this.store = store;
        this.audit = audit;
        finder = store.finder();
    }

    JsonOut count(Fields fields) throws SQLException {
        Criteria criteria = Criteria.read(fields);
        List<Match> blocker = blocker(fields);
        fields.refuseOthers();
        requireFailed(blocker);
        IdSpan span = IdSpan.oldestFirst(criteria.filter()).upTo(finder.lastId());
        Finder.Counted found = finder.count(finder.select(criteria.filter(), criteria.cause()), span);
        String counted = new Counted(criteria.digest(store.name()), span.below(), found.rows()).text();
        boolean usable = criteria.filter().status().isPresent() && counted.length() <= LONGEST_SNAPSHOT;
        return JsonOut.object()
                .with("count", found.count())
                .with("deliveries", Math.max(found.count(), deliveries(found.rows())))
                .withId("idBelow", span.below())
                .with("counted", usable ? counted : null);
    }

    private long deliveries(Snapshot rows) throws SQLException {
        Registry registry = finder.registry();
        return rows.batches().stream()
                .flatMap(batch -> Snapshot.unpack(batch).stream())
                .mapToLong(event -> event.rows().stream()
                        .map(row -> registry.subscriptionOf(row.table()))
                        .distinct()
                        .count())
                .sum();
    }

    private static List<Match> blocker(Fields fields) {
        return fields.text("blockedBy").map(token -> unpack("blockedBy", token)).orElse(List.of());
    }

    /** Once somebody has replayed or discarded a key's failed event, the events behind it are healthy. */
    private void requireFailed(List<Match> blocker) throws SQLException {
        if (!blocker.isEmpty() && !store.repairer().fates(blocker).containsKey(Fate.FAILED)) {
            throw new Refusal(
                    SC_CONFLICT,
                    "The key is no longer blocked by #" + blocker.get(0).id()
                            + ", which has been replayed or discarded.");
        }
    }

    JsonOut change(Action action, Fields fields) throws SQLException {
        Optional<String> selected = fields.text("selected");
        return selected.isPresent() ? changeSelected(action, selected.get(), fields) : changeMatching(action, fields);
    }

    private JsonOut changeSelected(Action action, String selected, Fields fields) throws SQLException {
        fields.refuseOthers();
        List<Match> events = unpack("selected", selected);
        return audited(action, "the events " + events.stream().map(Match::id).toList(), true, () -> {
            store.repairer().repair(action, events, changed::add);
            return JsonOut.object();
        });
    }

    private JsonOut changeMatching(Action action, Fields fields) throws SQLException {
        Criteria criteria = Criteria.read(fields);
        Optional<String> given = fields.text("counted");
        List<Match> blocker = blocker(fields);
        fields.refuseOthers();
        Selection selection = finder.select(criteria.filter(), criteria.cause());
        action.check(selection);
        Counted counted = given.isPresent() ? Counted.parse(given.get()) : countNow(criteria, selection);
        // It is the count that decides, so a filter that says otherwise must not be passed over.
        if (!counted.digest.equals(criteria.digest(store.name()))
                || criteria.filter().idBelow().orElse(Long.MAX_VALUE) < counted.idBelow) {
            throw new IllegalArgumentException("counted must come with the filter and connection that were counted");
        }
        return audited(action, fields.without("counted"), given.isPresent(), () -> {
            Snapshot rest = counted.rows;
            try {
                for (int batch = 0;
                        batch < BATCHES_PER_REQUEST && !rest.batches().isEmpty();
                        batch++) {
                    requireFailed(blocker);
                    rest = store.repairer().repair(action, rest, 1, changed::add);
                }
            } catch (IllegalArgumentException damaged) {
                throw new IllegalArgumentException("counted: " + damaged.getMessage(), damaged);
            }
            return JsonOut.object()
                    .with(
                            "next",
                            rest.batches().isEmpty()
                                    ? null
                                    : JsonOut.object()
                                            .with(
                                                    "counted",
                                                    new Counted(counted.digest, counted.idBelow, rest).text()));
        });
    }

    private Counted countNow(Criteria criteria, Selection selection) throws SQLException {
        IdSpan span = IdSpan.oldestFirst(criteria.filter()).upTo(finder.lastId());
        Counted counted = new Counted(
                criteria.digest(store.name()),
                span.below(),
                finder.count(selection, span).rows());
        if (counted.text().length() > LONGEST_SNAPSHOT) {
            throw new IllegalArgumentException("too many rows match for one change; narrow it with idAbove or idBelow");
        }
        return counted;
    }

    /** A failure still tells how many events had been changed by then. */
    private JsonOut audited(Action action, String subject, boolean followed, Work<JsonOut> change) throws SQLException {
        String request = action.name().toLowerCase(Locale.ROOT) + " " + subject;
        boolean nameThem = followed && action == Action.REPLAY;
        try {
            JsonOut answer = change.run();
            audit.done(request, changedCount());
            return withChanged(answer, nameThem);
        } catch (SQLException failure) {
            audit.failed(request + " (rows changed: at least " + changedCount() + ")", failure);
            throw Refusal.of(failure, withChanged(JsonOut.object(), nameThem));
        } catch (Refusal refusal) {
            audit.failed(request + " (rows changed: " + changedCount() + ")", refusal);
            withChanged(refusal.answer(), nameThem);
            throw refusal;
        } catch (RuntimeException failure) {
            audit.failed(request + " (rows changed: at least " + changedCount() + ")", failure);
            throw failure;
        }
    }

    private JsonOut withChanged(JsonOut answer, boolean nameThem) {
        return answer.with("changed", changedCount()).with("replayed", nameThem ? changedRows() : null);
    }

    private long changedCount() {
        return changed.stream().mapToLong(List::size).sum();
    }

    private @Nullable String changedRows() {
        return changedCount() == 0
                ? null
                : new Snapshot(changed.stream().map(Snapshot::pack).toList()).text();
    }

    JsonOut outcome(Fields fields) throws SQLException {
        String replayed = fields.text("replayed").orElseThrow(() -> Fields.missing("replayed"));
        fields.refuseOthers();
        Map<Fate, Long> fates = store.repairer().fates(unpack("replayed", replayed));
        JsonOut answer = JsonOut.object();
        for (Fate fate : Fate.values()) {
            answer.with(fate.name().toLowerCase(Locale.ROOT), fates.getOrDefault(fate, 0L));
        }
        return answer;
    }

    private static List<Match> unpack(String field, String text) {
        List<Match> events = new ArrayList<>();
        List<String> batches = Snapshot.parse(text).batches();
        for (String batch : batches) {
            try {
                events.addAll(Snapshot.unpack(batch));
            } catch (IllegalArgumentException damaged) {
                throw new IllegalArgumentException(field + ": " + damaged.getMessage(), damaged);
            }
            if (Math.max(events.size(), batches.size()) > EVENTS_PER_REQUEST) {
                throw new IllegalArgumentException(field + " may have at most " + EVENTS_PER_REQUEST + " events");
            }
        }
        return events;
    }

    /** The field {@code counted}: some rows, and the filter by which they were found. */
    private record Counted(String digest, long idBelow, Snapshot rows) {

        static Counted parse(String text) {
            String[] parts = text.split("~", 3);
            if (parts.length < 3 || !parts[1].matches("\\d{1,18}")) {
                throw new IllegalArgumentException("counted must be as the count route gave it");
            }
            return new Counted(parts[0], Long.parseLong(parts[1]), Snapshot.parse(parts[2]));
        }

        String text() {
            return digest + "~" + idBelow + "~" + rows.text();
        }
    }
}
