package io.outboxee.internal.inbound;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.outboxee.internal.log.LogText;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.Optional;

/** Makes text for a row from what a broker carries. Inboxes store the results, so the rules can never change. */
public final class MessageText {

    private MessageText() {}

    /** For a key or a header, which may be any bytes. */
    public static String of(byte[] bytes) {
        return utf8(bytes)
                .filter(text -> text.indexOf('\0') < 0)
                .orElseGet(() -> "base64:" + Base64.getEncoder().encodeToString(bytes));
    }

    static Optional<String> utf8(byte[] bytes) {
        try {
            return Optional.of(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
        } catch (CharacterCodingException notText) {
            return Optional.empty();
        }
    }

    /** All of it, in a form that any column takes. */
    static String escaped(String text) {
        return LogText.oneLine(text, Integer.MAX_VALUE);
    }
}
