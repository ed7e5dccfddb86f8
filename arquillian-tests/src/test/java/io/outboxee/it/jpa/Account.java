package io.outboxee.it.jpa;

import io.outboxee.AggregateRoot;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.PreUpdate;
import jakarta.persistence.Table;

/** An aggregate with no version, which may cascade to another. */
@Entity(name = "Account")
@Table(name = "account")
public class Account extends AggregateRoot {

    @Id
    private String id;

    private String note;

    @ManyToOne(cascade = {CascadeType.PERSIST, CascadeType.MERGE})
    private Account partner;

    protected Account() {}

    /** It has recorded nothing. */
    Account(String id) {
        this.id = id;
    }

    public Account change(String value) {
        note = value;
        return announce(value);
    }

    /** Records an event, and leaves JPA nothing to write. */
    public Account announce(String value) {
        recordEvent(Noted.of(id, value));
        return this;
    }

    public void setNote(String value) {
        note = value;
    }

    public Account partnerWith(Account other) {
        partner = other;
        return this;
    }

    @PreUpdate
    void beforeUpdate() {
        if ("calls-back".equals(note)) {
            announce("callback");
        }
    }
}
