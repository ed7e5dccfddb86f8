package io.outboxee.internal.broker.jms;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Gives headers names that JMS allows as properties, and that no broker takes for an instruction. */
final class PropertyNames {

    private static final Pattern ILLEGAL_CHARACTER = Pattern.compile("[^A-Za-z0-9_]");
    private static final Pattern RESERVED =
            Pattern.compile("(?:\\d|_|JMS|AMQ_).*|(?i:|null|true|false|not|and|or|between|like|in|is|escape)");

    private PropertyNames() {}

    /** Where two headers come to one name, the later gets underscores added, so none is lost. */
    static Map<String, String> forJms(Map<String, String> headers) {
        Map<String, String> properties = new LinkedHashMap<>();
        headers.forEach((header, value) -> {
            String name = ILLEGAL_CHARACTER.matcher(header).replaceAll("_");
            if (RESERVED.matcher(name).matches()) {
                name = "h_" + name;
            }
            while (properties.putIfAbsent(name, value) != null) {
                name += "_";
            }
        });
        return properties;
    }
}
