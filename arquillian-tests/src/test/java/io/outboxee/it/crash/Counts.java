package io.outboxee.it.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/**
 * The outcome of a run, in events.
 *
 * @param lost each with what the two listeners have noted of it, as a rare failure may be hard to bring about again
 */
record Counts(
        long committed,
        long rolledBack,
        List<String> lost,
        long seenThoughRolledBack,
        long effectsRepeated,
        long outOfOrder,
        long unpublished,
        long callsRepeated,
        long spentAnAttempt) {

    void assertGuaranteesHeld() {
        assertThat(List.of(committed, rolledBack)).as("%s", this).allMatch(count -> count > 0);
        assertThat(lost).as("%s", this).isEmpty();
        assertThat(List.of(seenThoughRolledBack, effectsRepeated, outOfOrder, unpublished))
                .as("%s", this)
                .containsOnly(0L);
    }

    @Override
    public String toString() {
        return """
                committed                        %7d
                rolled back                      %7d
                committed, but not delivered     %7d  (must be 0)
                delivered, but not committed     %7d  (must be 0)
                idempotent effects repeated      %7d  (must be 0)
                first deliveries out of order    %7d  (must be 0)
                rows left PENDING or FAILED      %7d  (must be 0)
                plain listener's calls repeated  %7d
                rows that spent an attempt       %7d
                """.formatted(
                        committed,
                        rolledBack,
                        lost.size(),
                        seenThoughRolledBack,
                        effectsRepeated,
                        outOfOrder,
                        unpublished,
                        callsRepeated,
                        spentAnAttempt);
    }
}
