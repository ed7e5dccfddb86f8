package io.outboxee.benchmark.rig;

import io.outboxee.benchmark.app.Controls.Command;
import io.outboxee.servers.Server;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.concurrent.CompletionException;

/** One deployment of the benchmark's application. Closing undeploys it. */
public record Node(Server server, String name) implements AutoCloseable {

    private static final Jsonb JSONB = JsonbBuilder.create();
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    // Bulk work answers only when it is done.
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    public void tell(Command command, Object message) {
        ask(command, message, String.class);
    }

    public <T> T ask(Command command, Class<T> answer) {
        return ask(command, "", answer);
    }

    public <T> T ask(Command command, Object message, Class<T> answer) {
        HttpRequest request = HttpRequest.newBuilder(server.uri("/" + name + "/controls/" + command))
                .timeout(PATIENCE)
                .POST(BodyPublishers.ofString(JSONB.toJson(message)))
                .build();
        HttpResponse<String> response;
        try {
            response = CLIENT.sendAsync(request, BodyHandlers.ofString()).join();
        } catch (CompletionException e) {
            String trouble = server.log().contains("OutOfMemoryError") ? "ran out of memory" : "did not answer";
            throw new IllegalStateException("The server " + trouble + "; see its server.log", e);
        }
        if (response.statusCode() != 200) {
            throw new IllegalStateException(command + " failed in the server: " + response.body());
        }
        return JSONB.fromJson(response.body(), answer);
    }

    @Override
    public void close() {
        server.undeploy(name + ".war");
    }
}
