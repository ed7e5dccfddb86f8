package io.outboxee.internal.admin;

import io.outboxee.internal.log.LogText;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Keeps one store within the configured ages. A null age keeps for ever. */
public final class Retention {

    private static final System.Logger LOG = System.getLogger(Retention.class.getName());

    private final Toolbox tools;
    private final @Nullable Duration published;
    private final @Nullable Duration inbox;
    private final Executor executor;
    private final AtomicBoolean running = new AtomicBoolean();
    private volatile boolean failing;

    public Retention(Toolbox tools, @Nullable Duration published, @Nullable Duration inbox, Executor executor) {
        this.tools = tools;
        this.published = published;
        this.inbox = inbox;
        this.executor = executor;
    }

    /** Starts a round on the executor, unless the last one still runs. Never blocks. */
    public void tick() {
        if (running.compareAndSet(false, true)) {
            try {
                executor.execute(this::round);
            } catch (RejectedExecutionException stopping) {
                running.set(false);
            }
        }
    }

    private void round() {
        String name = "Retention on " + LogText.quote(tools.store().name());
        try {
            long rows = published == null ? 0 : tools.purger().published(published);
            long entries = inbox == null ? 0 : tools.purger().inbox(inbox);
            failing = false;
            LOG.log(Level.DEBUG, name + " deleted " + rows + " published rows and " + entries + " inbox entries");
        } catch (CancellationException stopping) {
            LOG.log(Level.DEBUG, name + " was stopped");
        } catch (SQLException | RuntimeException failure) {
            LOG.log(
                    failing ? Level.DEBUG : Level.WARNING,
                    name + " failed, and keeps trying: " + LogText.describe(failure));
            failing = true;
        } finally {
            running.set(false);
        }
    }
}
