package io.outboxee.benchmark.app;

import io.outboxee.benchmark.app.Messages.Booking;
import io.outboxee.benchmark.app.Messages.Chore;
import io.outboxee.benchmark.app.Messages.Consumer;
import io.outboxee.benchmark.app.Messages.Consumption;
import io.outboxee.benchmark.app.Messages.Expectation;
import io.outboxee.benchmark.app.Messages.Heap;
import io.outboxee.benchmark.app.Messages.Load;
import io.outboxee.benchmark.app.Messages.Production;
import io.outboxee.benchmark.app.Messages.Progress;
import io.outboxee.benchmark.app.Messages.Question;
import io.outboxee.benchmark.app.Messages.Specimen;
import io.outboxee.benchmark.app.Messages.Subscribed;
import io.outboxee.benchmark.app.Messages.Tuning;
import io.outboxee.internal.platform.Outbox;
import jakarta.annotation.Resource;
import jakarta.enterprise.concurrent.ManagedThreadFactory;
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

    @Resource(lookup = Pools.PEERS)
    DataSource peers;

    @Resource
    ManagedThreadFactory threads;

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

    private volatile AutoCloseable contender = () -> {};

    public enum Command {
        CREATE_TABLE,

        STORE,
        EXPECT,
        START_ENGINE,
        START_SUBSCRIPTIONS,
        START_LIMIT,

        START_DB_SCHEDULER,
        START_BOOKING_DB_SCHEDULER,
        START_BARE_LEDGER,
        START_PRODUCER,
        START_CONSUMER,
        START_CLOCK,
        PROGRESS,
        FINISH,
        HEARD_IN,
        WRITE,
        SELL,
        SELL_WITH_DB_SCHEDULER,
        ASK,
        PERFORM,
        POLL_MILLIS,
        ENGINE_THREADS,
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
            case CREATE_TABLE -> {
                engines.createTable(JSONB.fromJson(body, Consumer.class).table());
                yield DONE;
            }

            case STORE -> {
                checkout.store(JSONB.fromJson(body, Specimen.class));
                yield DONE;
            }
            case EXPECT -> {
                Tally.expect(JSONB.fromJson(body, Expectation.class));
                yield DONE;
            }
            case START_ENGINE -> start(() -> engines.start(JSONB.fromJson(body, Consumer.class)));
            case START_LIMIT -> start(() -> Limit.start(peers, JSONB.fromJson(body, String.class), outbox.executor()));
            case START_SUBSCRIPTIONS -> start(() -> engines.start(JSONB.fromJson(body, Subscribed.class)));

            case START_DB_SCHEDULER ->
                start(() ->
                        DbScheduler.start(peers, threads, JSONB.fromJson(body, Tuning.class), Tally.current()::listen));
            case START_BOOKING_DB_SCHEDULER ->
                start(() -> DbScheduler.start(
                        peers, threads, JSONB.fromJson(body, Tuning.class), event -> Ledger.book(peers, event)));
            case START_BARE_LEDGER ->
                start(() -> BareLedger.start(peers, JSONB.fromJson(body, Booking.class), outbox.executor()));
            case START_PRODUCER ->
                start(() -> BareProducer.start(JSONB.fromJson(body, Production.class), outbox.executor()));
            case START_CONSUMER ->
                start(() -> BareConsumer.start(peers, JSONB.fromJson(body, Consumption.class), outbox.executor()));
            case START_CLOCK -> {
                Tally.current().start();
                yield DONE;
            }
            case PROGRESS ->
                new Progress(
                        Tally.current().calls(),
                        engines.connectionsBorrowed(),
                        Tally.current().failure());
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
            case SELL_WITH_DB_SCHEDULER ->
                writers.write(JSONB.fromJson(body, Load.class), checkout::sellWithDbScheduler);
            case ASK -> operator.ask(JSONB.fromJson(body, Question.class));
            case PERFORM -> operator.perform(JSONB.fromJson(body, Chore.class));
            case POLL_MILLIS -> engines.pollMillis();
            case ENGINE_THREADS -> Engines.busyThreads();
            case HEAP -> heap();
        };
    }

    private String start(Supplier<AutoCloseable> starter) {
        Tally.current().start();
        contender = starter.get();
        return DONE;
    }

    private static Heap heap() {
        ManagementFactory.getMemoryMXBean().gc();
        MemoryUsage usage = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        return new Heap(usage.getUsed(), usage.getMax());
    }
}
