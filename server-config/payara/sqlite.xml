<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE resources PUBLIC "-//GlassFish.org//DTD GlassFish Application Server 3.1 Resource Definitions//EN"
    "glassfish-resources_1_5.dtd">
<!-- jdbc/shop on SQLite. Set SHOP_DB_URL. -->
<resources>
  <!-- Not a pool of one, as on WildFly: Payara wants a second connection for a JPA read that follows plain JDBC in one
       transaction, and for plain JDBC that follows a JPA write. With more connections than threads there always is one, and
       writers queue on the file's lock. -->
  <jdbc-connection-pool name="shop" res-type="javax.sql.DataSource"
      datasource-classname="org.sqlite.SQLiteDataSource"
      steady-pool-size="0" max-pool-size="256" pool-resize-quantity="1" max-wait-time-in-millis="30000">
    <property name="url" value="${ENV=SHOP_DB_URL}"/>
    <!-- This class ignores these three in the URL. -->
    <property name="journalMode" value="WAL"/>
    <property name="busyTimeout" value="30000"/>
    <!-- Otherwise the driver takes the file's lock again after each commit, and reports a rollback if it cannot. -->
    <property name="transactionMode" value="DEFERRED"/>
  </jdbc-connection-pool>
  <jdbc-resource jndi-name="jdbc/shop" pool-name="shop"/>
</resources>
