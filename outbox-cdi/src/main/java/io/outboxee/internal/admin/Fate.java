package io.outboxee.internal.admin;

/** What has become of a replayed row, from best to worst. */
public enum Fate {
    FINISHED,
    /** Its outbox row is gone, and with it the knowledge of whether it was delivered or discarded. */
    GONE,
    DISCARDED,
    WAITING,
    /** It has failed since, and has attempts left. */
    RETRYING,
    FAILED
}
