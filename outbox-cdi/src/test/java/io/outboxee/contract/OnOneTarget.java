package io.outboxee.contract;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * Marks a contract test of the engine's own decisions, which are the same on every database. It runs on PostgreSQL or,
 * where there is none, on H2. {@code -Dtargets=} still runs it anywhere.
 */
@Retention(RetentionPolicy.RUNTIME)
@java.lang.annotation.Target(ElementType.TYPE)
@interface OnOneTarget {

    /**
     * Further targets, for a class that also depends on how a database behaves. MySQL 5.7 differs most from PostgreSQL: it
     * cannot skip locked rows, keeps a snapshot for a whole transaction by default, and gives the ids of deleted rows again.
     */
    Target[] andOn() default {};
}
