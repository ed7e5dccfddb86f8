package io.outboxee.contract;

import io.outboxee.internal.consume.Subscriber;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** The listeners of one version of the simulated application. The relay is one of them. */
record Version(List<Member> members) {
    static final List<String> TYPES = List.of("a", "b", "c");
    static final List<String> SUBSCRIPTIONS = List.of("default", "mail", "search", "relay");
    private static final List<String> IDS = List.of("first", "second", "third", "fourth", Subscriber.RELAY_ID);

    /** A third of them have a single subscription, which has the outbox rows to itself. */
    static Version initial(Random random) {
        boolean single = random.nextInt(3) == 0;
        List<Member> members = new ArrayList<>();
        for (String id : IDS) {
            if (members.isEmpty() || random.nextBoolean()) {
                members.add(new Member(id, single ? "default" : anySubscription(random), anyTypes(random)));
            }
        }
        return new Version(members);
    }

    /** Adds, removes, renames or moves one listener, or changes its types. */
    Version next(Random random) {
        List<Member> changed = new ArrayList<>(members);
        String id = IDS.get(random.nextInt(IDS.size()));
        Member old = changed.get(random.nextInt(changed.size()));
        int dice = random.nextInt(5);
        if (dice < 2 && find(id).isEmpty()) {
            changed.add(
                    dice == 0
                            ? new Member(id, anySubscription(random), anyTypes(random))
                            : new Member(id, old.subscription, old.types));
            changed.removeIf(each -> dice == 1 && each.equals(old));
        } else if (dice == 2 && changed.size() > 1) {
            changed.remove(old);
        } else {
            changed.set(
                    changed.indexOf(old),
                    dice == 3
                            ? new Member(old.id, old.subscription, anyTypes(random))
                            : new Member(old.id, anySubscription(random), old.types));
        }
        return new Version(changed);
    }

    Optional<Member> find(String id) {
        return members.stream().filter(each -> each.id.equals(id)).findFirst();
    }

    boolean hears(String id, String type) {
        return find(id).filter(each -> each.types.contains(type)).isPresent();
    }

    static String anySubscription(Random random) {
        return SUBSCRIPTIONS.get(random.nextInt(SUBSCRIPTIONS.size()));
    }

    private static List<String> anyTypes(Random random) {
        int chosen = Math.min(7, 1 + random.nextInt(10));
        return TYPES.stream()
                .filter(type -> (chosen >> TYPES.indexOf(type) & 1) == 1)
                .toList();
    }

    /** One listener. */
    record Member(String id, String subscription, List<String> types) {
        @Override
        public String toString() {
            return id + types + " in " + subscription;
        }
    }
}
