package io.outboxee.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;

/** Somebody who can sign in to a server's applications. */
public record User(String name, String password, String role) {

    private static final SecureRandom RANDOM = new SecureRandom();

    public static User withRandomPassword(String name, String role) {
        byte[] secret = new byte[10];
        RANDOM.nextBytes(secret);
        return new User(name, HexFormat.of().formatHex(secret), role);
    }

    /** The value of an {@code Authorization} header. */
    public String basic() {
        return "Basic " + Base64.getEncoder().encodeToString((name + ":" + password).getBytes(UTF_8));
    }
}
