package io.outboxee.it.server;

import jakarta.annotation.PostConstruct;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.inject.Inject;
import org.eclipse.microprofile.config.inject.ConfigProperty;

@Singleton
@Startup
public class Greeter {

    @Inject
    @ConfigProperty(name = "greeting")
    String greeting;

    @PostConstruct
    void start() {
        if (greeting.equals("boo")) {
            throw new IllegalStateException("That is no greeting");
        }
        System.getLogger(Greeter.class.getName()).log(System.Logger.Level.INFO, greeting);
    }
}
