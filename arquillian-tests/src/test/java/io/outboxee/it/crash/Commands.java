package io.outboxee.it.crash;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

final class Commands {

    private Commands() {}

    /** Runs a program to its end, and throws with its output if it fails. */
    static void run(List<String> command) {
        try {
            // A file, because a daemon that the program starts would keep a pipe open.
            Path output = Files.createTempFile("outbox-command", ".log");
            try {
                Process process = new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .redirectOutput(output.toFile())
                        .start();
                if (process.onExit().join().exitValue() != 0) {
                    throw new IllegalStateException(command + " failed: " + Files.readString(output));
                }
            } finally {
                Files.delete(output);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
