package io.outboxee.shop.events;

/** So many units of one product. */
public record Line(String sku, int quantity) {}
