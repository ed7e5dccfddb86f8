package io.outboxee.internal.row;

import io.outboxee.internal.log.LogText;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.HexFormat;

/** Refuses text that some database would cut, change or confuse with other text, so that all behave alike. */
public final class ColumnText {

    public static final int MAX_IDENTIFIER = 190;

    private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59Z");

    private ColumnText() {}

    /** For a time, which is bound as text. */
    public static Instant time(String field, Instant instant) {
        if (instant.isBefore(Instant.EPOCH) || instant.isAfter(LATEST)) {
            throw new IllegalArgumentException(field + " is " + instant + ", but must be in the years 1970 to 9999");
        }
        return instant;
    }

    /** For an event id, a key or a subscriber id, which are compared exactly. */
    public static String identifier(String field, String value) {
        name(field, value, MAX_IDENTIFIER);
        if (value.endsWith(" ")) {
            throw new IllegalArgumentException(field + " ends in a space, which some databases ignore when comparing");
        }
        return value;
    }

    /** An id or a key itself, or its hash if the column would not hold it exactly. Tables store the result, so the rule can never change. */
    public static String fitted(String value) {
        try {
            return identifier("identifier", value);
        } catch (IllegalArgumentException unfit) {
            return hash(value);
        }
    }

    public static String hash(String text) {
        // Escaped first, as half of a surrogate pair has no UTF-8 form.
        return "sha256:" + sha256(LogText.oneLine(text, Integer.MAX_VALUE));
    }

    /** The SHA-256 of the text's UTF-8 bytes, in hexadecimal. */
    public static String sha256(String text) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8)));
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** For text that must not be blank. */
    public static String name(String field, String value, int maxLength) {
        if (value == null || value.isBlank()) {
            throw new IllegalArgumentException(field + " is missing or blank");
        }
        return text(field, value, maxLength);
    }

    static String text(String field, String value, int maxLength) {
        int length = value.codePointCount(0, value.length());
        if (length > maxLength) {
            throw new IllegalArgumentException(
                    field + " has " + length + " characters, but at most " + maxLength + " fit its column");
        }
        if (value.indexOf('\0') >= 0) {
            throw new IllegalArgumentException(field + " contains a NUL character, which a text column cannot hold");
        }
        return wellFormed(field, value);
    }

    /** Half of a surrogate pair has no UTF-8 form: a driver would store a question mark. */
    static String wellFormed(String field, String value) {
        int index = 0;
        while (index < value.length()) {
            int point = value.codePointAt(index);
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                throw new IllegalArgumentException(field + " contains half of a surrogate pair at index " + index
                        + ", which is not valid Unicode");
            }
            index += Character.charCount(point);
        }
        return value;
    }
}
