package io.outboxee.internal.ejb;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ApplicationNameTest {
    @ParameterizedTest
    @ValueSource(strings = {"shop", "shop-1.4.0-SNAPSHOT", "shop:1.4", "shop##2", "shop_v2.war", " shop.war "})
    void versionsOfOneApplicationHaveOneName(String deployedAs) {
        assertThat(ApplicationName.of(deployedAs, List.of("com.acme.Mail.send")))
                .isEqualTo("shop");
    }

    @Test
    void twoThatAreBothDeployedAtTheRootDifferByTheirListeners() {
        assertThat(ApplicationName.of("ROOT", List.of("com.acme.shop.Mail.send", "com.acme.shop.stock.Stock.take")))
                .isEqualTo("ROOT com.acme.shop");
        assertThat(ApplicationName.of("ROOT", List.of("com.acme.billing.A.on", "com.acme.billing.B.on")))
                .isEqualTo("ROOT com.acme.billing");
        assertThat(ApplicationName.of("ROOT", List.of("mail"))).isEqualTo("ROOT");
    }
}
