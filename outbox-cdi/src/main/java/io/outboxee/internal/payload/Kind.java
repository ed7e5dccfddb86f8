package io.outboxee.internal.payload;

import jakarta.json.JsonValue;
import java.lang.reflect.Type;
import java.net.URL;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SimpleTimeZone;
import java.util.TimeZone;
import javax.xml.datatype.XMLGregorianCalendar;

/** Which of its rules JSON-B applies to a type that has no adapter. */
enum Kind {
    /** {@code Object} and {@code JsonValue}, which take any JSON. */
    ANY,
    /** One string, number or boolean. */
    SCALAR,
    OPTIONAL,
    /** A collection or an array. */
    LIST,
    MAP,
    /** A record or class of the application, mapped property by property. */
    BEAN,
    /** A class of the JDK for which JSON-B has no rule. */
    OTHER;

    // A subclass, or state that the text leaves out, can make these come back changed.
    private static final Set<Class<?>> OTHER_SCALARS = Set.of(
            Number.class,
            URL.class,
            Path.class,
            Date.class,
            java.sql.Date.class,
            Timestamp.class,
            Calendar.class,
            GregorianCalendar.class,
            XMLGregorianCalendar.class,
            TimeZone.class,
            SimpleTimeZone.class);

    /** Whether it is {@code Optional}, or one of its kin for primitives. */
    static boolean isOptional(Class<?> type) {
        return isJdk(type) && type.getSimpleName().startsWith("Optional");
    }

    /** Whether the class is part of the JDK, whose private fields reflection cannot read. */
    static boolean isJdk(Class<?> type) {
        Module module = type.getModule();
        return module.isNamed()
                && (module.getName().startsWith("java.") || module.getName().startsWith("jdk."));
    }

    static Kind of(Type generic) {
        Class<?> type = Types.raw(generic);
        if (Scalars.isExact(type) || OTHER_SCALARS.contains(type)) {
            return SCALAR;
        }
        if (type.isArray() || Collection.class.isAssignableFrom(type)) {
            return LIST;
        }
        if (Map.class.isAssignableFrom(type)) {
            return MAP;
        }
        if (type == Optional.class) {
            return OPTIONAL;
        }
        if (type == Object.class || JsonValue.class.isAssignableFrom(type)) {
            return ANY;
        }
        return isJdk(type) || type.getName().startsWith("jakarta.json.") ? OTHER : BEAN;
    }
}
