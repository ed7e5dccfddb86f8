package io.outboxee.benchmark.app;

import io.outboxee.benchmark.app.Messages.Booking;
import io.outboxee.benchmark.app.Messages.Chore;
import io.outboxee.benchmark.app.Messages.Consumer;
import io.outboxee.benchmark.app.Messages.Contender;
import io.outboxee.benchmark.app.Messages.Expectation;
import io.outboxee.benchmark.app.Messages.Heap;
import io.outboxee.benchmark.app.Messages.Load;
import io.outboxee.benchmark.app.Messages.Progress;
import io.outboxee.benchmark.app.Messages.Race;
import io.outboxee.benchmark.app.Messages.Specimen;
import io.outboxee.benchmark.app.Messages.Subscribed;
import io.outboxee.internal.platform.Outbox;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.Reader;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.util.function.Supplier;
import javax.sql.DataSource;

/** Takes the benchmark's commands. */
@WebServlet("/controls/*")
public class Controls extends HttpServlet {

    private static final Jsonb JSONB = JsonbBuilder.create();
    private static final String DONE = "done";

    private final DataSource peers = Pools.named(Pools.PEERS);

    @Inject
    Axon axon;

    @Inject
    Outbox outbox;

    @Inject
    Engines engines;

    @Inject
    Checkout checkout;

    @Inject
    Writers writers;

    @Inject
    Operator operator;

    @Inject
    Instance<Trial.Runner> features;

    private volatile AutoCloseable contender = () -> {};

    public enum Command {
        CREATE_TABLE,

        STORE,
        EXPECT,
        START_ENGINE,
        START_SUBSCRIPTIONS,
        START_LIMIT,

        CREATE_AXON_TABLES,
        SEED_AXON,
        START_RACE,
        START_BARE_LEDGER,
        START_CLOCK,
        TRY,
        PROGRESS,
        FINISH,
        HEARD_IN,
        WRITE,
        SELL,
        SELL_WITH_AXON,
        PERFORM,
        COPIED_SHARE,
        HEAP
    }

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try {
            Object answer = obey(Command.valueOf(request.getPathInfo().substring(1)), request.getReader());
            response.getWriter().write(JSONB.toJson(answer));
        } catch (Exception failure) {
            response.setStatus(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
            failure.printStackTrace(response.getWriter());
        }
    }

    private Object obey(Command command, Reader body) throws Exception {
        return switch (command) {
            case CREATE_TABLE ->
                done(() ->
                        engines.createTable(JSONB.fromJson(body, Consumer.class).table()));
            case STORE -> done(() -> checkout.store(JSONB.fromJson(body, Specimen.class)));
            case EXPECT -> done(() -> Tally.expect(JSONB.fromJson(body, Expectation.class)));
            case START_ENGINE -> start(() -> engines.start(JSONB.fromJson(body, Consumer.class)));
            case START_LIMIT -> start(() -> Limit.start(peers, JSONB.fromJson(body, String.class), outbox.executor()));
            case START_SUBSCRIPTIONS -> start(() -> engines.start(JSONB.fromJson(body, Subscribed.class)));

            case CREATE_AXON_TABLES -> done(axon::createTables);
            case SEED_AXON -> done(() -> axon.seed(JSONB.fromJson(body, Integer.class)));
            case START_RACE -> start(() -> race(JSONB.fromJson(body, Race.class)));
            case START_BARE_LEDGER ->
                start(() -> BareLedger.start(peers, JSONB.fromJson(body, Booking.class), outbox.executor()));
            case TRY -> features.get().run(JSONB.fromJson(body, Trial.class));
            case START_CLOCK -> done(Tally.current()::start);
            case PROGRESS ->
                new Progress(Tally.current().calls(), Tally.current().failure());
            case FINISH -> {
                AutoCloseable running = contender;
                contender = () -> {};
                running.close();
                yield Tally.current().heard();
            }
            case HEARD_IN ->
                Tally.current().in(JSONB.fromJson(body, String.class)).heard();
            case WRITE -> writers.write(JSONB.fromJson(body, Load.class));
            case SELL -> writers.write(JSONB.fromJson(body, Load.class), checkout::sell);
            case SELL_WITH_AXON -> writers.write(JSONB.fromJson(body, Load.class), checkout::sellWithAxon);
            case PERFORM -> operator.perform(JSONB.fromJson(body, Chore.class));
            case COPIED_SHARE -> Engines.latestTable().engine().copiedShare();

            case HEAP -> heap();
        };
    }

    private String start(Supplier<AutoCloseable> starter) {
        Tally.current().start();
        contender = starter.get();
        return DONE;
    }

    private AutoCloseable race(Race race) {
        return race.contender() == Contender.OURS ? engines.start(race) : axon.start(race);
    }

    private static String done(Action action) throws Exception {
        action.run();
        return DONE;
    }

    private interface Action {
        void run() throws Exception;
    }

    private static Heap heap() {
        ManagementFactory.getMemoryMXBean().gc();
        MemoryUsage usage = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        return new Heap(usage.getUsed(), usage.getMax());
    }
}
