package io.outboxee.internal.platform.listener;

import io.outboxee.OnRebuild;
import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.config.SubscriptionName;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.TypePatterns;
import io.outboxee.internal.subscription.ReadModel;
import io.outboxee.internal.write.Transactions;
import jakarta.enterprise.inject.spi.AnnotatedMethod;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.transaction.RollbackException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;

/** The application's {@link OnRebuild} methods, and all that is wrong with them. */
public final class RebuildMethods {

    private final List<Marked> methods = new ArrayList<>();

    /** Throws {@link IllegalArgumentException}, with the remedy, if the method cannot work. */
    void add(Bean<?> bean, AnnotatedType<?> type, AnnotatedMethod<?> annotated, OutboxConfig config) {
        Method method = annotated.getJavaMember();
        OnRebuild mark = annotated.getAnnotation(OnRebuild.class);
        Demarcation demarcation = Demarcation.of(type, annotated);
        ListenerRules.require(method.getParameterCount() == 0, "it must have no parameters");
        ListenerRules.require(
                !ListenerRules.isAsynchronous(type, annotated),
                "it must not be asynchronous: the history is delivered as soon as it returns");
        ListenerRules.require(
                demarcation.joinsCaller(),
                "it must join the transaction that it is called in, but it is " + demarcation + "; use REQUIRED");
        methods.add(new Marked(
                config.subscriptions().nameOrDefault(mark.value()),
                Stream.of(mark.ignoring()).map(String::strip).toList(),
                BeanMethod.of(bean, type, method)));
    }

    /** Given the subscriptions that have listeners. A misspelt name would otherwise show only when a rebuild is needed. */
    List<String> problems(Set<String> subscriptions) {
        return methods.stream()
                .filter(each -> !subscriptions.contains(each.subscription))
                .map(each -> ListenerCatalog.problem(
                        OnRebuild.class,
                        each.method.name(),
                        "no listener would fill again what it empties. "
                                + SubscriptionName.unknown(each.subscription, subscriptions)))
                .toList();
    }

    /**
     * One model for each subscription that has such methods.
     *
     * @param executor runs them outside any transaction
     */
    public List<ReadModel> models(
            Function<BeanMethod, Invoker> invokers,
            Function<BeanMethod, Surroundings> surroundings,
            Transactions transactions,
            Executor executor) {
        List<ReadModel> models = new ArrayList<>();
        methods.stream()
                .sorted(Comparator.comparing(each -> each.method.name()))
                .collect(Collectors.groupingBy(Marked::subscription))
                .forEach((subscription, its) -> {
                    List<Runnable> calls = its.stream()
                            .map(each -> call(
                                    invokers.apply(each.method),
                                    surroundings.apply(each.method),
                                    transactions,
                                    each.equals(its.get(0))))
                            .toList();
                    TypePatterns ignoring = TypePatterns.of(
                            its.stream().flatMap(each -> each.ignoring.stream()).toList());
                    // An interrupt does not end the wait, as the rebuild must know when the clearing is over.
                    models.add(new ReadModel(
                            subscription,
                            ignoring,
                            () -> CompletableFuture.runAsync(() -> calls.forEach(Runnable::run), executor)
                                    .join()));
                });
        return List.copyOf(models);
    }

    /** After a throw, the surroundings roll the transaction back. */
    private static Runnable call(
            Invoker invoker, Surroundings surroundings, Transactions transactions, boolean isFirst) {
        return () -> {
            AtomicBoolean committing = new AtomicBoolean();
            try {
                surroundings.run(() -> {
                    transactions.user().begin();
                    invoker.call(new Object[0]);
                    committing.set(true);
                    transactions.user().commit();
                });
            } catch (Exception | Error failure) {
                boolean rolledBack = !committing.get() || isCertainRollback(failure);
                throw isFirst && rolledBack ? new ReadModel.NothingCleared(failure) : new CompletionException(failure);
            }
        };
    }

    /** A pool may report as a rollback any failure of the database's commit, even one of which only the answer was lost. */
    private static boolean isCertainRollback(Throwable failure) {
        return failure instanceof RollbackException
                && LogText.causes(failure).stream()
                        .flatMap(cause -> Stream.concat(Stream.of(cause), Stream.of(cause.getSuppressed())))
                        .noneMatch(XAException.class::isInstance);
    }

    private record Marked(String subscription, List<String> ignoring, BeanMethod method) {}
}
