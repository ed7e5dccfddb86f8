package io.outboxee.internal.store;

/**
 * What a store runs on, as operators are told.
 *
 * @param driver LaraFly's name for the kind of server
 * @param server its product and version
 */
public record StoreDescription(String driver, String server, String claimStrategy) {}
