package io.outboxee.internal.store.admin;

/** What has become of a replayed row, from best to worst. */
public enum Fate {
    /** It is published, or gone. */
    FINISHED,
    WAITING,
    /** It has failed since, and has attempts left. */
    RETRYING,
    FAILED
}
