package io.outboxee.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Payara's full profile, for the one thing that Payara Micro cannot deploy: an EAR. It has only its built-in H2. */
final class PayaraServer extends PayaraMicro {

    private static final Pattern MODULE_OPTION = Pattern.compile("--add-(opens|exports)=[^<]+");

    PayaraServer(Launch launch) {
        super(launch);
    }

    @Override
    List<String> prepare() throws IOException {
        Path home = Build.target().resolve("servers/payara/glassfish");
        Path config = Files.createDirectories(folder.resolve("domain/config"));
        Files.createDirectories(folder.resolve("domain/docroot"));
        try (var files = Files.list(home.resolve("domains/domain1/config"))) {
            for (Path file : files.toList()) {
                Files.copy(file, config.resolve(file.getFileName()));
            }
        }
        String domain = onLoopback(Files.readString(config.resolve("domain.xml")));
        Files.writeString(config.resolve("domain.xml"), domain);

        List<String> arguments = new ArrayList<>();
        MODULE_OPTION.matcher(domain).results().forEach(option -> arguments.add(option.group()));
        arguments.addAll(List.of(
                "-Dcom.sun.aas.installRoot=" + home,
                "-Dcom.sun.aas.instanceRoot=" + folder.resolve("domain"),
                "-Djava.security.auth.login.config=" + config.resolve("login.conf"),
                "-Djavax.net.ssl.keyStore=" + config.resolve("keystore.p12"),
                "-Djavax.net.ssl.trustStore=" + config.resolve("cacerts.p12"),
                "-Xbootclasspath/a:" + home.resolve("lib/grizzly-npn-api.jar"),
                "-jar",
                home.resolve("modules/glassfish.jar").toString(),
                "-domaindir",
                folder.resolve("domain").toString(),
                "-verbose",
                "true"));
        return arguments;
    }

    private String onLoopback(String domain) {
        String edited = domain.replace("0.0.0.0", "127.0.0.1")
                .replace("<network-listener port", "<network-listener address=\"127.0.0.1\" port")
                .replace("<jmx-connector ", "<jmx-connector enabled=\"false\" ")
                .replace(
                        "<hazelcast-config-specific-configuration>",
                        "<phone-home-runtime-configuration enabled=\"false\"/><jms-service type=\"DISABLED\"/>"
                                + "<hazelcast-config-specific-configuration enabled=\"false\">");
        return Pattern.compile(" port=\"(\\d+)\"")
                .matcher(edited)
                .replaceAll(found -> " port=\"" + (found.group(1).equals("8080") ? port : freePort()) + "\"");
    }

    @Override
    String readyMessage() {
        return " startup time ";
    }
}
