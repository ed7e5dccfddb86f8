package io.outboxee.internal.write.inbox;

/** What an inbox makes of an event. All but a repeat have been entered, and a rollback takes that back. */
public enum Verdict {
    NEW,
    REPEAT,
    /** An earlier event had its identity and another payload, so it may be either. */
    AMBIGUOUS;

    /** What the row of an ambiguous event tells the operator. */
    public static final String AMBIGUITY = "ambiguous: an earlier event had the same source, type, id and due time, but"
            + " another payload. Replay this one to deliver it, or discard it if it is a repeat";
}
