package io.outboxee.internal.consume;

/**
 * Keeps a call's result and its transaction in agreement. A call that has timed out counts as failed and is repeated, so
 * it must not commit. One that has committed must not be repeated, whatever happens to its thread afterwards.
 */
public final class CommitGuard {
    private volatile boolean timedOut;
    private volatile boolean committed;

    /** Asked just before the listener's transaction commits. */
    public boolean mayCommit() {
        return !timedOut;
    }

    /** Says that the listener's transaction has committed. */
    public void committed() {
        committed = true;
    }

    /** Says that the commit has thrown after all, so that its work may be missing. */
    public void commitIsInDoubt() {
        committed = false;
    }

    public boolean hasCommitted() {
        return committed;
    }

    void timeOut() {
        timedOut = true;
    }
}
