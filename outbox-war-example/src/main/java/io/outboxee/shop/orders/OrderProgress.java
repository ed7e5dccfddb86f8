package io.outboxee.shop.orders;

import io.outboxee.EventListener;
import io.outboxee.PermanentFailure;
import io.outboxee.shop.events.OrderEvent;
import io.outboxee.shop.events.ReservationFailed;
import io.outboxee.shop.events.StockReserved;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;
import java.util.function.Consumer;

/** Brings the warehouse's answer to the order. Hearing it twice changes nothing, so these listeners need no inbox. */
@Stateless
public class OrderProgress {

    @Inject
    Orders orders;

    @EventListener(id = "mark-order-reserved")
    public void markReserved(StockReserved event) {
        change(event, Order::markReserved);
    }

    @EventListener(id = "cancel-order")
    public void cancel(ReservationFailed event) {
        change(event, Order::cancel);
    }

    private void change(OrderEvent event, Consumer<Order> change) {
        // The order was committed before its events could be seen, so a retry would not find it either.
        Order order = orders.find(event.orderId())
                .orElseThrow(() -> new PermanentFailure("There is no order " + event.orderId()));
        change.accept(order);
        orders.save(order);
    }
}
