package io.outboxee.internal.row;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A pattern as POSIX fnmatch reads it with no flags. Matching takes at most pattern length times text length. */
final class Glob {

    private static final Map<String, IntPredicate> CLASSES = Map.of(
            "[:alpha:]", Character::isLetter,
            "[:digit:]", Character::isDigit,
            "[:alnum:]", Character::isLetterOrDigit,
            "[:upper:]", Character::isUpperCase,
            "[:lower:]", Character::isLowerCase,
            "[:space:]", Character::isWhitespace,
            "[:xdigit:]", point -> Character.digit(point, 16) >= 0,
            "[:punct:]", point -> point > ' ' && point < 127 && !Character.isLetterOrDigit(point));

    private final String pattern;

    // Each matches one character; a star may do so any number of times.
    private final List<IntPredicate> steps = new ArrayList<>();
    private final BitSet stars = new BitSet();

    private final StringBuilder plainCharacters = new StringBuilder();
    private int cursor;

    Glob(String pattern) {
        this.pattern = pattern;
        while (cursor < pattern.length()) {
            steps.add(nextStep());
        }
    }

    /** The one text that this matches, or null if it has a wildcard. */
    @Nullable
    String literal() {
        boolean allPlain = plainCharacters.codePointCount(0, plainCharacters.length()) == steps.size();
        return allPlain ? plainCharacters.toString() : null;
    }

    // Backtracking returns only to the latest star, which can match any text that an earlier star could.
    boolean matches(String text) {
        int step = 0;
        int index = 0;
        int star = -1;
        int afterStar = 0;
        while (index < text.length()) {
            int point = text.codePointAt(index);
            if (stars.get(step)) {
                star = step++;
                afterStar = index;
            } else if (step < steps.size() && steps.get(step).test(point)) {
                step++;
                index += Character.charCount(point);
            } else if (star >= 0) {
                step = star + 1;
                afterStar = text.offsetByCodePoints(afterStar, 1);
                index = afterStar;
            } else {
                return false;
            }
        }
        while (stars.get(step)) {
            step++;
        }
        return step == steps.size();
    }

    private IntPredicate nextStep() {
        if (skip("*")) {
            stars.set(steps.size());
            return point -> true;
        }
        if (skip("?")) {
            return point -> true;
        }
        int start = cursor;
        IntPredicate set = skip("[") ? restOfSet() : null;
        if (set != null) {
            return set;
        }
        cursor = start;
        int plain = nextCharacter();
        plainCharacters.appendCodePoint(plain);
        return point -> point == plain;
    }

    /** Null if the bracket is never closed, which makes it an ordinary character. */
    private @Nullable IntPredicate restOfSet() {
        boolean negated = skip("!") || skip("^");
        IntPredicate members = null;
        while (cursor < pattern.length()) {
            if (members != null && skip("]")) {
                return negated ? members.negate() : members;
            }
            members = members == null ? nextMember() : members.or(nextMember());
        }
        return null;
    }

    private IntPredicate nextMember() {
        for (Map.Entry<String, IntPredicate> named : CLASSES.entrySet()) {
            if (skip(named.getKey())) {
                return named.getValue();
            }
        }
        int low = nextCharacter();
        boolean range = cursor + 1 < pattern.length() && !pattern.startsWith("-]", cursor) && skip("-");
        int high = range ? nextCharacter() : low;
        return point -> low <= point && point <= high;
    }

    private int nextCharacter() {
        if (cursor + 1 < pattern.length()) {
            skip("\\");
        }
        int point = pattern.codePointAt(cursor);
        cursor += Character.charCount(point);
        return point;
    }

    private boolean skip(String text) {
        boolean there = pattern.startsWith(text, cursor);
        if (there) {
            cursor += text.length();
        }
        return there;
    }
}
