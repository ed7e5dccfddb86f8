package io.outboxee.internal.console;

import static jakarta.servlet.http.HttpServletResponse.SC_NOT_FOUND;

import io.outboxee.OutboxAdmin;
import io.outboxee.internal.admin.ErrorCause;
import io.outboxee.internal.admin.ErrorGroup;
import io.outboxee.internal.admin.Finder;
import io.outboxee.internal.console.statistics.Cluster;
import io.outboxee.internal.row.RowRef;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.admin.BlockedKey;
import io.outboxee.internal.store.admin.IdSpan;
import io.outboxee.internal.store.admin.Page;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.DelayedRows;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The routes that find rows. For one request. */
final class Searches {

    private static final long DEFAULT_PAGE_SIZE = 50;
    private static final int MOST_LISTED = 100;
    private static final int MOST_VARIANTS = 20;
    private static final int WINDOWS_PER_SEARCH = 20;
    private static final int WINDOWS_PER_GROUPING = 4;
    private static final Duration LAST_WINDOW_STARTS = Duration.ofMillis(80);

    private final long began = System.nanoTime();
    private final Finder finder;
    private final RowViews views;

    Searches(Finder finder, Supplier<Cluster> cluster) {
        this.finder = finder;
        views = new RowViews(finder, cluster);
    }

    JsonOut rows(Fields fields) throws SQLException {
        Criteria criteria = Criteria.read(fields);
        long limit = fields.number("limit", 1, OutboxAdmin.MAX_PAGE_SIZE).orElse(DEFAULT_PAGE_SIZE);
        IdSpan span = switch (fields.text("order").orElse("newest").toLowerCase(Locale.ROOT)) {
            case "newest" -> IdSpan.newestFirst(criteria.filter());
            case "oldest" -> IdSpan.oldestFirst(criteria.filter());
            default -> throw fields.mustBe("order", "newest or oldest");
        };
        fields.refuseOthers();
        Page<Finder.Listed> page = finder.list(
                finder.select(criteria.filter(), criteria.cause()), span, (int) limit, upTo(WINDOWS_PER_SEARCH));
        List<JsonOut> rows = new ArrayList<>();
        for (Finder.Listed each : page.found()) {
            JsonOut view = views.summary(each.row(), each.match().rows());
            String subscription = criteria.filter().subscription().orElse(null);
            rows.add(
                    subscription != null && each.row().status() == Status.PUBLISHED
                            ? views.withOutcomeIn(subscription, view, each.row())
                            : view);
        }
        return JsonOut.object().withObjects("rows", rows).with("next", next(page.rest()));
    }

    JsonOut row(Fields fields) throws SQLException {
        long id = fields.id("id").orElseThrow(() -> Fields.missing("id"));
        fields.refuseOthers();
        Optional<RowState> row = finder.row(id);
        if (row.isPresent()) {
            return views.detail(row.get());
        }
        // A transaction that rolls back leaves a gap in the ids too, so a missing row need not have existed.
        long last = finder.lastId();
        throw new Refusal(
                SC_NOT_FOUND,
                "There is no row #" + id + ". "
                        + (last == 0
                                ? "The table is empty."
                                : id > last
                                        ? "The newest is #" + last + "."
                                        : "If there was one, it has been deleted."));
    }

    /** The delayed events that are not due yet, the next first. */
    JsonOut scheduled(Fields fields, Database outbox) throws SQLException {
        fields.refuseOthers();
        List<RowRef> next = outbox.inOwnTransaction(session -> {
            Dialect dialect = session.dialect();
            Sql delayed = session.fromPending(
                    "claimed_until >= ? AND ? ORDER BY " + dialect.text(Syntax.DUE_ORDER),
                    dialect.time(Instant.now()),
                    DelayedRows.byTheirWriter(dialect));
            return session.query(dialect.first(MOST_LISTED + 1, "id", delayed), row -> RowRef.inOutbox(row.getLong(1)));
        });
        Map<RowRef, RowState> found = finder.rows(next);
        List<JsonOut> rows = new ArrayList<>();
        for (RowState row : next.stream()
                .limit(MOST_LISTED)
                .map(found::get)
                .filter(Objects::nonNull)
                .toList()) {
            rows.add(views.summary(row));
        }
        return JsonOut.object().withObjects("rows", rows).with("more", next.size() > MOST_LISTED);
    }

    JsonOut errors(Fields fields) throws SQLException {
        IdSpan span =
                new IdSpan(fields.id("idAbove").orElse(0L), fields.id("idBelow").orElse(Long.MAX_VALUE), true);
        fields.refuseOthers();
        Page<ErrorGroup> step = finder.errors(span, upTo(WINDOWS_PER_GROUPING));
        List<JsonOut> groups = new ArrayList<>();
        for (ErrorGroup group : step.found().stream().limit(MOST_LISTED).toList()) {
            groups.add(group(group).with("newest", views.summary(group.newest())));
        }
        long others = step.found().stream()
                .skip(MOST_LISTED)
                .mapToLong(ErrorGroup::count)
                .sum();
        return JsonOut.object()
                .withObjects("groups", groups)
                .with("others", others)
                .with("next", next(step.rest()));
    }

    private JsonOut group(ErrorGroup group) throws SQLException {
        ErrorCause shared = group.shared();
        return JsonOut.object()
                .with("cause", group.cause())
                .with("count", group.count())
                .with("subscription", views.subscriptionOf(group.newest().ref()))
                .with("subscriber", shared.subscriber())
                .with("exception", shared.exception())
                .with("thrownAt", shared.thrownAt())
                .withObjects(
                        "variants",
                        Variants.of(group.messages()).stream()
                                .limit(MOST_VARIANTS)
                                .map(variant -> JsonOut.object()
                                        .with("cause", variant.id())
                                        .with("message", variant.message())
                                        .with("count", variant.count()))
                                .toList());
    }

    JsonOut blockedKeys(Fields fields, Predicate<String> blocksOnFailure) throws SQLException {
        fields.refuseOthers();
        List<BlockedKey> blocked = finder.blockedKeys(MOST_LISTED + 1, blocksOnFailure);
        List<BlockedKey> listed = blocked.stream().limit(MOST_LISTED).toList();
        Map<RowRef, RowState> blockers =
                finder.rows(listed.stream().map(BlockedKey::blocker).toList());
        List<JsonOut> keys = new ArrayList<>();
        for (BlockedKey key : listed) {
            RowState blocker = blockers.get(key.blocker());
            if (blocker != null) {
                keys.add(JsonOut.object()
                        .with("key", key.key())
                        .with("subscription", views.subscriptionOf(key.blocker()))
                        .with("waiting", key.waiting())
                        .with("blocker", views.summary(blocker)));
            }
        }
        return JsonOut.object().withObjects("keys", keys).with("more", blocked.size() > MOST_LISTED);
    }

    /** Fewer windows on a slow database, so that the page has something to show soon. */
    private IntPredicate upTo(int windows) {
        return done -> done == 0 || (done < windows && System.nanoTime() - began < LAST_WINDOW_STARTS.toNanos());
    }

    private static @Nullable JsonOut next(@Nullable IdSpan rest) {
        return rest == null
                ? null
                : JsonOut.object().withId("idAbove", rest.above()).withId("idBelow", rest.below());
    }
}
