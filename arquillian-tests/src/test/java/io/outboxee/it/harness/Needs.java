package io.outboxee.it.harness;

import io.outboxee.servers.Product;
import io.outboxee.testing.TestDatabase;
import io.outboxee.testing.TestServices;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/** Skips a test class or method, before anything is deployed, as {@link TestServices#require} would. */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(Needs.Condition.class)
public @interface Needs {

    Database[] value() default {};

    /** Other services, such as {@code rabbitmq}. */
    String[] services() default {};

    /** The servers that it can run on. */
    Product[] server() default {Product.PAYARA, Product.WILDFLY, Product.LIBERTY};

    final class Condition implements ExecutionCondition {

        @Override
        public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
            return AnnotationSupport.findAnnotation(context.getElement(), Needs.class)
                    .map(Condition::evaluate)
                    .orElse(ConditionEvaluationResult.enabled("Needs nothing"));
        }

        private static ConditionEvaluationResult evaluate(Needs needs) {
            if (!List.of(needs.server()).contains(Product.selected())) {
                return ConditionEvaluationResult.disabled("Not for " + Product.selected());
            }
            try {
                Stream.of(needs.value())
                        .filter(database -> database.kind != TestDatabase.SQLITE)
                        .forEach(database -> TestServices.require(database.service()));
                Stream.of(needs.services()).forEach(TestServices::require);
                return ConditionEvaluationResult.enabled("All is at hand");
            } catch (TestAbortedException missing) {
                return ConditionEvaluationResult.disabled(missing.getMessage());
            }
        }
    }
}
