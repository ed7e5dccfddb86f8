package io.outboxee.internal.platform;

import io.outboxee.internal.admin.InboundStatus;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** The sources that this node receives from. The singleton that starts them adds each one. */
@ApplicationScoped
public class InboundMonitors {

    private final List<Supplier<InboundStatus>> monitors = new CopyOnWriteArrayList<>();

    public void add(Supplier<InboundStatus> monitor) {
        monitors.add(monitor);
    }

    public List<InboundStatus> status() {
        return monitors.stream().map(Supplier::get).toList();
    }
}
