package io.outboxee.shop.orders;

import io.outboxee.shop.events.Line;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;
import java.util.List;

/** Where it all starts. The stock is not touched here, so a busy product never holds up a customer. */
@Stateless
public class Checkout {

    @Inject
    Orders orders;

    public Order place(List<Line> lines) {
        Order order = Order.confirm(lines);
        orders.save(order);
        return order;
    }
}
