package io.outboxee.internal.store.jdbc;

import java.util.regex.Pattern;

/** MySQL's JSON type keeps a decimal as a double, which rounds a long one and makes 19.9 of 19.90. */
final class JsonNumbers {

    // A whole number that fits 64 bits, or a short decimal that does not end in a zero.
    private static final Pattern SAFE = Pattern.compile("0|-?[1-9]\\d{0,17}|-?\\d{1,9}\\.\\d{0,2}[1-9]");

    private JsonNumbers() {}

    /** Whether any number in this JSON might come back from a double with other digits. */
    static boolean mayBeRewritten(String json) {
        int at = 0;
        while (at < json.length()) {
            char first = json.charAt(at);
            if (first == '"') {
                at = afterString(json, at);
            } else if (first == '-' || (first >= '0' && first <= '9')) {
                int start = at;
                while (at < json.length() && "0123456789+-.eE".indexOf(json.charAt(at)) >= 0) {
                    at++;
                }
                if (!SAFE.matcher(json).region(start, at).matches()) {
                    return true;
                }
            } else {
                at++;
            }
        }
        return false;
    }

    private static int afterString(String json, int opening) {
        int at = opening + 1;
        while (at < json.length() && json.charAt(at) != '"') {
            at += json.charAt(at) == '\\' ? 2 : 1;
        }
        return at + 1;
    }
}
