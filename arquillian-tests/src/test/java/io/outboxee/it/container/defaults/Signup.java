package io.outboxee.it.container.defaults;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class Signup {

    @Id
    String id;

    protected Signup() {}

    Signup(String id) {
        this.id = id;
    }
}
