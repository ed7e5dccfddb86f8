package io.outboxee.it.crash;

import io.outboxee.servers.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** A PostgreSQL server that nobody else uses, so that it can be crashed. */
final class PrivatePostgres implements AutoCloseable {

    static final String USER = "crash";

    final String password = UUID.randomUUID().toString();
    private final Path programs;
    private final Path folder = Files.createTempDirectory("outbox-crash");
    private final int port = Server.freePort();
    private final boolean root = System.getProperty("user.name").equals("root");
    private final Thread stopAtExit = new Thread(this::discard);

    PrivatePostgres(Path programs) throws IOException {
        this.programs = programs;
        Path passwordFile = Files.writeString(folder.resolve("password"), password);
        if (root) {
            Commands.run(List.of("chown", "-R", "nobody", folder.toString()));
        }
        run(
                "initdb",
                "-U",
                USER,
                "--pwfile=" + passwordFile,
                "--auth=scram-sha-256",
                "-E",
                "UTF8",
                "--no-locale",
                "--no-sync");
        Runtime.getRuntime().addShutdownHook(stopAtExit);
        start();
    }

    String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
    }

    void start() {
        String options = "-p " + port + " -c listen_addresses=127.0.0.1 -c unix_socket_directories=";
        run("pg_ctl", "start", "--wait", "--log=" + folder.resolve("log"), "-o", options);
    }

    /** With no checkpoint, so the next start has to recover from the write-ahead log. */
    void crash() {
        run("pg_ctl", "stop", "--wait", "--mode=immediate");
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(stopAtExit);
        discard();
    }

    private void discard() {
        if (Files.exists(folder.resolve("data/postmaster.pid"))) {
            crash();
        }
        try {
            Server.delete(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void run(String program, String... arguments) {
        List<String> command = new ArrayList<>();
        if (root) {
            // PostgreSQL refuses to run as root.
            command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
        }
        command.addAll(List.of(programs.resolve(program).toString(), "--pgdata=" + folder.resolve("data")));
        command.addAll(List.of(arguments));
        Commands.run(command);
    }
}
