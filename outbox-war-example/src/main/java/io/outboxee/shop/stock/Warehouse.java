package io.outboxee.shop.stock;

import jakarta.ejb.Stateless;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;

/** The repository of stock. */
@Stateless
public class Warehouse {

    @PersistenceContext
    EntityManager entities;

    public Optional<Stock> find(String sku) {
        return Optional.ofNullable(entities.find(Stock.class, sku));
    }

    /** Sets how many units are available, of a new product or a known one. */
    public Stock restock(String sku, long available) {
        Stock stock = isKnown(sku) ? lock(List.of(sku)).getOrDefault(sku, new Stock(sku)) : new Stock(sku);
        stock.restock(available);
        entities.persist(stock);
        return stock;
    }

    /**
     * Gives the known ones of these products, locked until the transaction ends. Locking them in one order rules out
     * deadlocks. The lock is an update because SQLite has no {@code FOR UPDATE}.
     */
    public Map<String, Stock> lock(Collection<String> skus) {
        Map<String, Stock> locked = new HashMap<>();
        for (String sku : new TreeSet<>(skus)) {
            entities.createQuery("UPDATE Stock s SET s.revision = s.revision + 1 WHERE s.sku = :sku")
                    .setParameter("sku", sku)
                    .executeUpdate();
            find(sku).ifPresent(stock -> locked.put(sku, stock));
        }
        return locked;
    }

    // Asked without a lock: on MySQL, two transactions that lock missing rows and then insert them deadlock.
    private boolean isKnown(String sku) {
        return !entities.createQuery("SELECT s.sku FROM Stock s WHERE s.sku = :sku", String.class)
                .setParameter("sku", sku)
                .getResultList()
                .isEmpty();
    }
}
