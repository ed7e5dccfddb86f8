package io.outboxee.internal.write;

/** What the write path needs to know of the application's JPA. */
public interface JpaState {

    /** An application without JPA. */
    JpaState NONE = new JpaState() {
        @Override
        public boolean isUsed() {
            return false;
        }

        @Override
        public boolean maps(Class<?> type) {
            return false;
        }

        @Override
        public boolean willSave(Object entity) {
            return false;
        }
    };

    /** Whether a provider may flush while a transaction commits. */
    boolean isUsed();

    /** Whether this is an entity class of a provider that tells the outbox what it saves. */
    boolean maps(Class<?> type);

    /** Whether the entity is in a persistence context that the commit of this thread's transaction flushes. */
    boolean willSave(Object entity);
}
