package io.outboxee.internal.payload;

/** Something that would be lost between firing and listening. It names classes and properties, never values. */
record Finding(PropertyPath path, String loss, String remedy) {

    /** How many are told of one event. */
    static final int MOST = 10;

    /** The remedy for a field that is lost, which only for JSON-B can be more exact. */
    static String remedy(Mappings mappings, String withJsonb) {
        return mappings.isJsonb() ? withJsonb : "configure the PayloadMapper to keep it, or mark it transient";
    }

    @Override
    public String toString() {
        return (path.equals(PropertyPath.ROOT) ? "" : "at " + path + ", ") + loss + ": " + remedy;
    }
}
