package io.outboxee.internal.write.inbox;

import io.outboxee.internal.row.EventIds;
import jakarta.json.spi.JsonProvider;
import jakarta.json.stream.JsonParser;
import jakarta.json.stream.JsonParser.Event;
import jakarta.json.stream.JsonParserFactory;
import java.io.StringReader;
import java.math.BigInteger;
import java.util.Map;

/**
 * A hash of a payload's values, which stays the same when a database, PHP or a broker writes the JSON anew. The order
 * of members, the spelling of numbers, members that are null, {@code []} for <code>{}</code> and the top-level
 * {@code occurredAt} do not count. Inboxes store it, so the rules can never change.
 */
final class Fingerprint {

    private static final JsonParserFactory PARSERS = JsonProvider.provider().createParserFactory(Map.of());
    private static final long FNV_OFFSET = 0xcbf29ce484222325L;
    private static final long FNV_PRIME = 0x100000001b3L;
    private static final long EMPTY = ofText('[', "");

    private Fingerprint() {}

    static long of(String json) {
        try (JsonParser parser = PARSERS.createParser(new StringReader(json))) {
            Event first = parser.next();
            return first == Event.START_OBJECT ? ofObject(parser, true) : ofValue(first, parser);
        }
    }

    private static long ofValue(Event start, JsonParser parser) {
        return switch (start) {
            case START_OBJECT -> ofObject(parser, false);
            case START_ARRAY -> ofArray(parser);
            case VALUE_STRING -> ofText('"', parser.getString());
            case VALUE_NUMBER -> ofText('0', plainNumber(parser.getString()));
            case VALUE_TRUE -> ofText('t', "");
            case VALUE_FALSE -> ofText('f', "");
            default -> ofText('n', "");
        };
    }

    /** A sum does not depend on the order, so the members need not be kept and sorted. */
    private static long ofObject(JsonParser parser, boolean topLevel) {
        long sum = EMPTY;
        while (parser.next() == Event.KEY_NAME) {
            String name = parser.getString();
            Event start = parser.next();
            long value = ofValue(start, parser);
            if (start != Event.VALUE_NULL && !(topLevel && name.equals(EventIds.OCCURRED_AT))) {
                sum += followed(ofText(':', name), value);
            }
        }
        return sum;
    }

    private static long ofArray(JsonParser parser) {
        long hash = EMPTY;
        for (Event next = parser.next(); next != Event.END_ARRAY; next = parser.next()) {
            hash = followed(hash, ofValue(next, parser));
        }
        return hash;
    }

    /** Its significant digits and their exponent. A BigDecimal would take minutes over a very long number. */
    private static String plainNumber(String number) {
        int sign = number.startsWith("-") ? 1 : 0;
        int exponentAt = Math.max(number.indexOf('e'), number.indexOf('E'));
        String mantissa = number.substring(sign, exponentAt < 0 ? number.length() : exponentAt);
        String digits = mantissa.replace(".", "");
        int from = 0;
        int to = digits.length();
        while (from < to && digits.charAt(from) == '0') {
            from++;
        }
        while (from < to && digits.charAt(to - 1) == '0') {
            to--;
        }
        if (from == to) {
            return "0";
        }
        int point = mantissa.indexOf('.');
        BigInteger shift = BigInteger.valueOf((point < 0 ? digits.length() : point) - (long) to);
        BigInteger exponent = exponentAt < 0 ? shift : shift.add(new BigInteger(number.substring(exponentAt + 1)));
        return number.substring(0, sign) + digits.substring(from, to) + "e" + exponent;
    }

    /** The kind keeps the string "1" apart from the number 1. */
    private static long ofText(char kind, String text) {
        long hash = (FNV_OFFSET ^ kind) * FNV_PRIME;
        for (int i = 0; i < text.length(); i++) {
            hash = (hash ^ text.charAt(i)) * FNV_PRIME;
        }
        return mixed(hash);
    }

    private static long followed(long first, long second) {
        return mixed(first * FNV_PRIME + mixed(second));
    }

    /** SplitMix64's last step. Without it, two members that swap their values could leave the sum as it was. */
    private static long mixed(long value) {
        long hash = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
        hash = (hash ^ (hash >>> 27)) * 0x94d049bb133111ebL;
        return hash ^ (hash >>> 31);
    }
}
