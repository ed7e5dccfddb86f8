package io.outboxee.internal.console;

import static jakarta.servlet.http.HttpServletResponse.SC_NOT_FOUND;

import io.outboxee.OutboxAdmin;
import io.outboxee.internal.admin.Repairer.Action;
import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.console.statistics.NodeStatistics;
import io.outboxee.internal.platform.Administration;
import io.outboxee.internal.platform.Outbox;
import io.outboxee.internal.platform.listener.ListenerCatalog;
import io.outboxee.internal.row.ColumnText;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.sql.SQLException;
import java.util.Set;

/**
 * The routes under {@code /outbox/api}. Work that could take long is done a piece at a time: the answer's {@code next}
 * holds the fields that ask for the following piece. So the server keeps no job, and any node can take any request.
 */
@Dependent
class Api {

    static final Set<String> POSTED =
            Set.of("replay", "discard", "outcome", "pause", "resume", "backfill", "rebuild", "remove", "erase");

    @Inject
    OutboxConfig config;

    @Inject
    Administration administration;

    @Inject
    ListenerCatalog listeners;

    @Inject
    Overview overview;

    @Inject
    NodeStatistics statistics;

    @Inject
    Outbox outbox;

    @Inject
    OutboxAdmin admin;

    JsonOut answer(String route, Fields fields, String user) throws SQLException {
        String connection = config.connection(fields.text("connection").orElse(""));
        return switch (route) {
            case "overview" -> overview.of(connection, fields).with("user", user);
            case "activity" -> {
                fields.refuseOthers();
                yield ActivityView.of(statistics.cluster(connection), listeners.inCallingOrder());
            }
            case "rows" -> searches(connection).rows(fields);
            case "row" -> searches(connection).row(fields);
            case "scheduled" ->
                searches(connection)
                        .scheduled(fields, outbox.table(connection).store().database());
            case "errors" -> searches(connection).errors(fields);
            case "blocked-keys" -> searches(connection).blockedKeys(fields, config.subscriptions()::blocksOnFailure);
            case "count" -> repairs(connection, user).count(fields);
            case "replay" -> repairs(connection, user).change(Action.REPLAY, fields);
            case "discard" -> repairs(connection, user).change(Action.DISCARD, fields);
            case "outcome" -> repairs(connection, user).outcome(fields);
            case "erase" -> erase(fields, user);
            case "pause", "resume", "backfill", "rebuild", "remove" ->
                SubscriptionChanges.make(
                        route, fields, administration.subscriptionsOn(connection), new Audit(user, connection));
            default -> throw new Refusal(SC_NOT_FOUND, "The API has no such route");
        };
    }

    private JsonOut erase(Fields fields, String user) {
        String subject = fields.text("subject").orElseThrow(() -> Fields.missing("subject"));
        fields.refuseOthers();
        // The subject may itself be personal, such as an e-mail address. Its hash still shows whose data was erased.
        String request = "erase the subject with the hash " + ColumnText.hash(subject);
        long changed =
                new Audit(user, String.join(", ", config.connections())).carryOut(request, () -> admin.erase(subject));
        return JsonOut.object().with("changed", changed);
    }

    private Searches searches(String connection) {
        return new Searches(administration.store(connection).finder(), () -> statistics.cluster(connection));
    }

    private Repairs repairs(String connection, String user) {
        return new Repairs(administration.store(connection), new Audit(user, connection));
    }
}
