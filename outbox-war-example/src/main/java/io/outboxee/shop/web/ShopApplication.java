package io.outboxee.shop.web;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;

/** Puts the routes right under the context root. */
@ApplicationPath("/")
public class ShopApplication extends Application {}
