package io.outboxee.internal.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.IncompleteErasure;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RefusalTest {

    @Test
    void anIncompleteErasureIsNoConflictWhichWouldMeanThatNothingHasChanged() {
        Refusal refusal = Refusal.of(new IncompleteErasure(3, Map.of("jdbc/shop", List.of(7L))));

        assertThat(refusal.status).isEqualTo(422);
        assertThat(refusal).hasMessageContainingAll("changed 3 events", "1 on \"jdbc/shop\", first the ids [7]");
    }
}
