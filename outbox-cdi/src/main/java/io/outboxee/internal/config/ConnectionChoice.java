package io.outboxee.internal.config;

import java.util.List;
import java.util.stream.Stream;

/** Chooses the outbox's data sources. It never guesses: events in another database would not commit with the business data. */
final class ConnectionChoice {

    private ConnectionChoice() {}

    /**
     * The main one first.
     *
     * @param businessData the data sources of the application's persistence units
     * @param needed false if the names are only labels, as nothing is looked up
     */
    static List<String> of(Settings settings, List<String> businessData, boolean needed) {
        List<String> extra =
                settings.get(Key.EXTRA_CONNECTIONS).map(Setting::list).orElse(List.of());
        String main = settings.get(Key.CONNECTION)
                .map(Setting::text)
                .orElseGet(() -> theOne(candidates(businessData, extra), needed));
        return JndiNames.distinct(Stream.concat(Stream.of(main), extra.stream()).toList());
    }

    private static List<String> candidates(List<String> businessData, List<String> extra) {
        List<String> others = businessData.stream()
                .filter(name -> extra.stream().noneMatch(each -> JndiNames.same(each, name)))
                .toList();
        return JndiNames.distinct(others.isEmpty() ? businessData : others);
    }

    private static String theOne(List<String> candidates, boolean needed) {
        if (candidates.size() == 1) {
            return candidates.get(0);
        }
        if (!needed) {
            return JndiNames.DEFAULT_DATA_SOURCE;
        }
        throw new ConfigException(Key.CONNECTION + " is missing, and "
                + (candidates.isEmpty()
                        ? "the application has no JTA persistence unit to take it from. Set it to the JNDI name of"
                                + " the data source that holds your business data"
                        : "the persistence units use several data sources: " + String.join(", ", candidates)
                                + ". Set it to the main one, and name in " + Key.EXTRA_CONNECTIONS
                                + " the others whose transactions fire events"));
    }
}
