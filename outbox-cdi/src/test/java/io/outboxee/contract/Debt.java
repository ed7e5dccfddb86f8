package io.outboxee.contract;

/**
 * That a listener is to get an event.
 *
 * @param since a delivery before this moment does not count
 * @param goesFirstFrom claims that begin after this moment must not pass the event
 */
record Debt(String listener, long since, long goesFirstFrom) {}
