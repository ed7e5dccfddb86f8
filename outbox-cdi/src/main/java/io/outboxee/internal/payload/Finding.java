package io.outboxee.internal.payload;

/** Something that would be lost between firing and listening. It names classes and properties, never values. */
record Finding(PropertyPath path, String loss, String remedy) {

    @Override
    public String toString() {
        return (path.equals(PropertyPath.ROOT) ? "" : "at " + path + ", ") + loss + ": " + remedy;
    }
}
