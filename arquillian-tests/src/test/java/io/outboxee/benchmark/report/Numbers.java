package io.outboxee.benchmark.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.Locale;
import java.util.function.DoubleFunction;

/** Writes numbers with no more digits than a benchmark can stand behind. */
final class Numbers {

    private Numbers() {}

    static String value(double value) {
        return new DecimalFormat("#,##0.##", DecimalFormatSymbols.getInstance(Locale.ROOT))
                .format(BigDecimal.valueOf(value).round(new MathContext(3)));
    }

    /** Rounded down, so that a near miss never reads as its target. */
    static String ratio(double ratio) {
        return BigDecimal.valueOf(ratio).setScale(2, RoundingMode.DOWN) + "×";
    }

    static String withSpread(Spread spread, DoubleFunction<String> form, String unit) {
        String least = form.apply(spread.least());
        String greatest = form.apply(spread.greatest());
        String range = " (" + least + "–" + greatest + ")";
        return form.apply(spread.median()) + unit + (least.equals(greatest) ? "" : range.replace("×", ""));
    }
}
