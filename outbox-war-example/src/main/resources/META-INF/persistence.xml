<?xml version="1.0" encoding="UTF-8"?>
<persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.0">
  <persistence-unit name="shop">
    <!-- The outbox takes this data source too: that is what puts an order and its events into one transaction. -->
    <jta-data-source>jdbc/shop</jta-data-source>
    <!-- Other nodes change the same rows. -->
    <shared-cache-mode>NONE</shared-cache-mode>
    <properties>
      <!-- Keeps existing tables, with a warning. A real shop would use a migration tool. -->
      <property name="jakarta.persistence.schema-generation.database.action" value="create"/>
    </properties>
  </persistence-unit>
</persistence>
