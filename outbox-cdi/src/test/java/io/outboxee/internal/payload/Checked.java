package io.outboxee.internal.payload;

import io.outboxee.internal.config.PayloadCheckMode;
import io.outboxee.internal.row.TypePatterns;
import io.outboxee.testing.TestLog;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** An application's payload path with no container: its listeners' types, the codec, the check and what it logs. */
final class Checked {

    final List<String> warnings = new ArrayList<>();
    final PayloadCheck check;
    private final PayloadCodec codec;

    Checked(PayloadCheckMode mode, PayloadCodec codec, List<Listening> listeners) {
        this.codec = codec;
        check = new PayloadCheck(
                mode,
                codec,
                listeners,
                type -> listeners.stream().anyMatch(each -> each.types().test(type)));
    }

    static Checked listeningFor(PayloadCheckMode mode, PayloadCodec codec, Type... types) {
        return new Checked(
                mode, codec, Arrays.stream(types).map(Checked::byName).toList());
    }

    static Checked warning(Type... types) {
        return listeningFor(PayloadCheckMode.WARN, PayloadCodec.standard(), types);
    }

    static Listening byName(Type type) {
        PayloadType payload = PayloadType.of(type, Types.raw(type), Object.class);
        return new Listening("Shop.on", TypePatterns.exactly(payload.classes().keySet()), true, payload);
    }

    Checked deploy() {
        return logging(check::checkTypes);
    }

    Checked fire(Object event) {
        String type = EventClass.of(event.getClass()).name();
        return logging(() -> {
            check.checkName(type, event.getClass());
            check.checkValue(type, event, codec.write(event));
        });
    }

    private Checked logging(Runnable work) {
        try (TestLog log = new TestLog()) {
            work.run();
            warnings.addAll(log.lines());
        }
        return this;
    }
}
