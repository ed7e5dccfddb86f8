package io.outboxee.internal.admin;

import io.outboxee.internal.consume.Environment;
import io.outboxee.internal.consume.Task;
import io.outboxee.internal.consume.Tasks;
import io.outboxee.internal.log.LogText;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Keeps one store within the configured ages. A null age keeps for ever. */
public final class Retention {

    private static final System.Logger LOG = System.getLogger(Retention.class.getName());

    private final StoreAdmin admin;
    private final @Nullable Duration published;
    private final @Nullable Duration inbox;
    private final Task task;
    private volatile boolean failing;

    public Retention(StoreAdmin admin, @Nullable Duration published, @Nullable Duration inbox, Executor executor) {
        this.admin = admin;
        this.published = published;
        this.inbox = inbox;
        task = new Tasks(admin.name(), Environment.system(executor)).add("deleting what is old", this::round);
    }

    /** Starts a round on the executor, unless the last one still runs. Never blocks. */
    public void tick() {
        if (task.isIdle()) {
            task.request();
        }
    }

    private void round() {
        String name = "Retention on " + LogText.quote(admin.name());
        try {
            long rows = published == null ? 0 : admin.purgePublished(published);
            long entries = inbox == null ? 0 : admin.purgeInbox(inbox);
            failing = false;
            LOG.log(Level.DEBUG, name + " deleted " + rows + " published rows and " + entries + " inbox entries");
        } catch (CancellationException stopping) {
            LOG.log(Level.DEBUG, name + " was stopped");
        } catch (RuntimeException failure) {
            // An interrupt means that the application stops.
            LOG.log(
                    failing || Thread.currentThread().isInterrupted() ? Level.DEBUG : Level.WARNING,
                    name + " failed, and keeps trying: " + LogText.describe(failure));
            failing = true;
        }
    }
}
