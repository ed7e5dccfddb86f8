package io.outboxee.benchmark.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The report as SVG bars: the drain rates side by side, then each ratio against its target. */
final class Chart {

    private static final int WIDTH = 900;
    private static final int BARS_LEFT = 470;
    private static final int BARS_WIDTH = 330;
    private static final int LINE = 20;
    private static final String OURS = "#1f6feb";
    private static final String THEIRS = "#9aa4af";
    private static final String SHORT = "#d1600f";

    private final StringBuilder shapes = new StringBuilder();
    private int y;

    private Chart() {}

    static String of(List<Piece> pieces) {
        Chart chart = new Chart();
        if (!pieces.stream().allMatch(Piece::full)) {
            chart.heading("Reduced run: not all at full size with default settings");
        }
        chart.panel("Draining a backlog, in events/s", rates(pieces));
        chart.panel("Ratios, with a mark at each target", ratios(pieces));
        return """
                <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %1$s %2$s" width="%1$s" role="img"
                     font-family="sans-serif" font-size="12" fill="#1f2328">
                <title>Benchmark results. Bars are medians; lines run from the least to the greatest round.</title>
                <rect width="%1$s" height="%2$s" fill="#fff"/>
                %3$s</svg>
                """.formatted(WIDTH, chart.y + LINE, chart.shapes);
    }

    private static List<Bar> rates(List<Piece> pieces) {
        List<Bar> bars = new ArrayList<>();
        for (Piece piece : pieces) {
            if (piece.measure().equals("drain") && !piece.figures().isEmpty()) {
                bars.add(rate(piece, "Outbox EE", piece.figures().get(0).values(), OURS));
                piece.figures().forEach(figure -> bars.add(rate(piece, figure.versus(), figure.baseline(), THEIRS)));
            }
        }
        return bars;
    }

    private static Bar rate(Piece piece, String contender, List<Double> values, String colour) {
        Spread spread = Spread.of(values);
        return new Bar(piece.database() + ": " + contender, spread, Numbers.value(spread.median()), colour, 0);
    }

    private static List<Bar> ratios(List<Piece> pieces) {
        List<Bar> bars = new ArrayList<>();
        for (Piece piece : pieces) {
            for (Figure figure : piece.figures()) {
                if (figure.leastRatio() > 0) {
                    String versus = figure.versus().replaceFirst(" \\(.*", "");
                    bars.add(new Bar(
                            piece.database() + ": " + figure.title() + " / " + versus,
                            figure.ratio(),
                            Numbers.ratio(figure.ratio().median()) + (figure.fallsShort() ? " short" : ""),
                            figure.fallsShort() ? SHORT : OURS,
                            figure.leastRatio()));
                }
            }
        }
        return bars;
    }

    private void panel(String title, List<Bar> bars) {
        if (!bars.isEmpty()) {
            heading(title);
            double scale =
                    BARS_WIDTH / bars.stream().mapToDouble(Bar::reach).max().orElseThrow();
            bars.forEach(bar -> draw(bar, scale));
        }
    }

    private void heading(String title) {
        y += LINE + LINE / 2;
        add("<text x=\"16\" y=\"%d\" font-size=\"15\" font-weight=\"bold\">%s</text>", y, title);
        y += LINE / 4;
    }

    private void draw(Bar bar, double scale) {
        y += LINE;
        Spread spread = bar.spread();
        String label = bar.label().replace("&", "&amp;").replace("<", "&lt;");
        add("<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>", BARS_LEFT - 8, y, label);
        add(
                "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"14\" fill=\"%s\"/>",
                BARS_LEFT, y - 11, spread.median() * scale, bar.colour());
        add(
                "<path d=\"M%.1f %dH%.1f\" stroke=\"#1f2328\"/>",
                BARS_LEFT + spread.least() * scale, y - 4, BARS_LEFT + spread.greatest() * scale);
        if (bar.target() > 0) {
            add(
                    "<path d=\"M%.1f %dv18\" stroke=\"#1f2328\" stroke-width=\"2\"/>",
                    BARS_LEFT + bar.target() * scale, y - 13);
        }
        add("<text x=\"%.1f\" y=\"%d\">%s</text>", BARS_LEFT + bar.reach() * scale + 6, y, bar.caption());
    }

    private void add(String element, Object... values) {
        shapes.append(String.format(Locale.ROOT, element, values)).append('\n');
    }

    private record Bar(String label, Spread spread, String caption, String colour, double target) {

        double reach() {
            return Math.max(spread.greatest(), target);
        }
    }
}
