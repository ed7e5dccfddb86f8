package io.outboxee.servers;

/** A server refused an archive. The message is all that it logged meanwhile. */
public final class DeploymentFailed extends RuntimeException {

    private static final long serialVersionUID = 1;

    DeploymentFailed(String archive, String log) {
        super(archive + " was not deployed:\n" + log);
    }
}
