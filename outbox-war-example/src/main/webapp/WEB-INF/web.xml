<?xml version="1.0" encoding="UTF-8"?>
<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
  <!-- How operators sign in to the outbox console, as users of the server's default realm. The shop itself is open. -->
  <login-config>
    <auth-method>BASIC</auth-method>
  </login-config>
</web-app>
