package io.outboxee.internal.console;

import static jakarta.servlet.http.HttpServletResponse.SC_FORBIDDEN;

import jakarta.servlet.http.HttpServletRequest;

/**
 * Keeps other sites from using a signed-in operator's browser. It goes by headers that no page can set, so it needs no
 * session, and holds even where the application has a generous CORS filter.
 */
final class SameOrigin {

    private SameOrigin() {}

    static void require(HttpServletRequest request) {
        String site = request.getHeader("Sec-Fetch-Site");
        if (site != null) {
            // "none" is the user's own doing, such as an address typed in.
            if (!site.equals("same-origin") && !site.equals("none")) {
                throw new Refusal(SC_FORBIDDEN, "The request comes from another site");
            }
            return;
        }
        // Over plain HTTP, browsers send only this. A request with neither is not another site's script or form.
        String origin = request.getHeader("Origin");
        String host = request.getHeader("Host");
        if (origin != null
                && !origin.equalsIgnoreCase("http://" + host)
                && !origin.equalsIgnoreCase("https://" + host)) {
            throw new Refusal(
                    SC_FORBIDDEN,
                    "The request comes from another site: its Origin header does not match its Host header."
                            + " A proxy must pass Host on unchanged");
        }
    }
}
