package io.outboxee.internal.payload;

import jakarta.json.JsonValue;
import jakarta.json.bind.JsonbException;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A payload cannot be read as a type. The message names the place and the remedy; only a cause may quote a value. */
final class Misfit extends JsonbException {

    private static final long serialVersionUID = 1L;

    // Only the start of Yasson's message, which names properties. The rest may quote values.
    private static final Pattern FAILED_PROPERTY =
            Pattern.compile("\\GUnable to deserialize property '([^']*)' because of: ");

    final transient PropertyPath path;

    Misfit(PropertyPath path, String problem) {
        this(path, problem, null);
    }

    Misfit(PropertyPath path, String problem, @Nullable Throwable cause) {
        super(problem + ". Change the class or the sender, or convert such payloads with an @Upcast method", cause);
        this.path = path;
    }

    /** A value of the wrong kind, size or spelling. */
    static Misfit of(JsonValue value, Type type, PropertyPath path) {
        boolean flag = value.equals(JsonValue.TRUE) || value.equals(JsonValue.FALSE);
        String what = flag ? "boolean" : value.getValueType().name().toLowerCase(Locale.ROOT);
        return new Misfit(
                path,
                "The " + what + " at " + path + " does not fit " + type.getTypeName() + spellingOf(Types.raw(type)));
    }

    /** A failure of the mapper, or of a constructor, setter or adapter that it has called. */
    static Misfit of(String mapper, Type type, Throwable failure) {
        PropertyPath path = PropertyPath.ROOT;
        Matcher property = FAILED_PROPERTY.matcher(String.valueOf(failure.getMessage()));
        while (property.find()) {
            path = path.property(property.group(1));
        }
        String where = path.isRoot() ? "" : " at " + path;
        return new Misfit(path, mapper + " cannot read the payload as " + type.getTypeName() + where, failure);
    }

    private static String spellingOf(Class<?> type) {
        if (type.isEnum()) {
            return ", which has " + Scalars.constantsOf(type).keySet();
        }
        return type == Duration.class
                ? ", which is written like PT1H30M"
                : Dates.example(type)
                        .map(text -> ", which is written like " + text)
                        .orElse("");
    }
}
