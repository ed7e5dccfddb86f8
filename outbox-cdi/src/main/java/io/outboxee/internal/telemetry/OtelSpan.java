package io.outboxee.internal.telemetry;

import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.outboxee.internal.consume.listener.Tracing;
import io.outboxee.internal.log.LogText;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An open span. It records no exception's message, which may quote a payload. */
final class OtelSpan implements Tracing.Span {

    private final Span span;
    private final Consumer<@Nullable String> onEnd;
    private Scope scope = Scope.noop();
    private @Nullable String errorType;

    OtelSpan(SpanBuilder builder) {
        this(builder, unused -> {});
    }

    /** @param onEnd is given the type of the error, or null if there was none */
    OtelSpan(SpanBuilder builder, Consumer<@Nullable String> onEnd) {
        span = builder.startSpan();
        this.onEnd = onEnd;
    }

    /** Makes it this thread's span until it is closed. */
    @SuppressWarnings("MustBeClosedChecker") // By close().
    OtelSpan current() {
        scope = span.makeCurrent();
        return this;
    }

    Context context() {
        return Context.root().with(span);
    }

    @Override
    public void failed(Throwable failure) {
        String type = failure.getClass().getName();
        StringWriter stack = new StringWriter();
        LogText.withoutMessages(failure).printStackTrace(new PrintWriter(stack));
        span.addEvent(
                "exception",
                Attributes.of(
                        AttributeKey.stringKey("exception.type"),
                        type,
                        AttributeKey.stringKey("exception.stacktrace"),
                        stack.toString()));
        failed(type, type);
    }

    void failed(String type, String reason) {
        errorType = type;
        span.setAttribute(OtelAttributes.ERROR_TYPE, type).setStatus(StatusCode.ERROR, reason);
    }

    @Override
    public void close() {
        scope.close();
        onEnd.accept(errorType);
        span.end();
    }
}
