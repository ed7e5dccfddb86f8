package io.outboxee.it.harness;

import static java.util.stream.Collectors.joining;

import io.outboxee.DomainEvent;
import io.outboxee.servers.Build;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.ClassAsset;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.importer.ExplodedImporter;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/** Builds an archive as a user would: their classes, their MicroProfile Config and our jars. */
public final class Application {

    private static final StringAsset BEANS_XML = new StringAsset(
            "<beans xmlns=\"https://jakarta.ee/xml/ns/jakartaee\" version=\"4.0\" bean-discovery-mode=\"annotated\"/>");

    private final String name;
    private final JavaArchive classes = ShrinkWrap.create(JavaArchive.class);
    private final List<Path> libraries = new ArrayList<>();
    private final Properties config = new Properties();
    private final List<Class<?>> entities = new ArrayList<>();

    private String persistenceConnection = "";

    private Application(String name) {
        this.name = name;
        Stream.of("traces", "metrics", "logs").forEach(signal -> config("otel." + signal + ".exporter", "none"));
    }

    /** The name is also the context root. With nothing more, no key of the outbox is set. */
    public static Application named(String name) {
        return new Application(name);
    }

    /** Names the outbox's connection. */
    public Application on(Database database) {
        return config("firefly.eda.database.connection", database.jndiName());
    }

    public Application inMemory() {
        return config("firefly.eda.provider", "memory");
    }

    /** Puts the persistence unit of {@link #withEntities} on a database, and tells the outbox nothing. */
    public Application entitiesOn(Database database) {
        persistenceConnection = database.jndiName();
        return this;
    }

    public Application config(String key, String value) {
        config.setProperty(key, value);
        return this;
    }

    /** Turns MicroProfile Telemetry on. Nothing is exported unless the test names an exporter of its own. */
    public Application telemetry() {
        return config("otel.sdk.disabled", "false");
    }

    /** Adds classes, with those nested in them. */
    public Application with(Class<?>... types) {
        classes.addClasses(types);
        for (Class<?> type : types) {
            // A nested class cannot be inspected without the one around it. Its siblings stay out.
            Class<?> host = type.getNestHost();
            classes.add(new ClassAsset(host), host.getName().replace('.', '/') + ".class");
        }
        return this;
    }

    /** Adds the whole package of a class, but for its test classes. */
    public Application withPackageOf(Class<?> type) {
        classes.addPackages(false, path -> !path.get().matches(".*IT(\\$.*)?\\.class"), type.getPackage());
        return this;
    }

    /** Adds entities, in a persistence unit on the outbox's connection that creates their tables. */
    public Application withEntities(Class<?>... types) {
        entities.addAll(List.of(types));
        return with(types);
    }

    /** Adds a file to the class path, such as one under {@code META-INF/services}. */
    public Application withResource(String path, String content) {
        classes.addAsResource(new StringAsset(content), path);
        return this;
    }

    /** Adds the jars that these classes come from. They must be dependencies of this module. */
    public Application withLibrariesOf(Class<?>... types) {
        Stream.of(types).map(Build::locationOf).forEach(libraries::add);
        return this;
    }

    public Application withLibraries(File... jars) {
        Stream.of(jars).map(File::toPath).forEach(libraries::add);
        return this;
    }

    public WebArchive war() {
        WebArchive war = ShrinkWrap.create(WebArchive.class, name + ".war").addAsWebInfResource(BEANS_XML, "beans.xml");
        war.merge(content(), "WEB-INF/classes");
        return war.addAsLibraries(outboxCdi(), outboxEjb()).addAsLibraries(libraries());
    }

    /**
     * The classes and outbox-ejb as EJB modules, the other jars in {@code lib}, and an empty WAR in which Arquillian
     * runs the test. Payara Micro cannot deploy an EAR.
     */
    public EnterpriseArchive ear() {
        JavaArchive module = ShrinkWrap.create(JavaArchive.class, name + "-ejb.jar")
                .merge(content())
                .addAsManifestResource(BEANS_XML, "beans.xml");
        WebArchive web = ShrinkWrap.create(WebArchive.class, name + ".war").addAsWebInfResource(BEANS_XML, "beans.xml");
        JavaArchive outbox = outboxEjb();
        String descriptor = """
                <application xmlns="https://jakarta.ee/xml/ns/jakartaee" version="10">
                  <module><ejb>%s</ejb></module>
                  <module><ejb>%s</ejb></module>
                  <module><web><web-uri>%s</web-uri><context-root>%s</context-root></web></module>
                </application>
                """.formatted(outbox.getName(), module.getName(), web.getName(), name);
        return ShrinkWrap.create(EnterpriseArchive.class, name + ".ear")
                .setApplicationXML(new StringAsset(descriptor))
                .addAsModules(outbox, module, web)
                .addAsLibraries(outboxCdi())
                .addAsLibraries(libraries());
    }

    private JavaArchive content() {
        StringWriter properties = new StringWriter();
        try {
            config.store(properties, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        JavaArchive content = ShrinkWrap.create(JavaArchive.class).merge(classes);
        content.addAsManifestResource(new StringAsset(properties.toString()), "microprofile-config.properties");
        return entities.isEmpty() ? content : content.addAsManifestResource(persistenceXml(), "persistence.xml");
    }

    private StringAsset persistenceXml() {
        String dataSource = persistenceConnection.isEmpty()
                ? config.getProperty("firefly.eda.database.connection", "")
                : persistenceConnection;
        return new StringAsset("""
                <persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.0">
                  <persistence-unit name="test">
                    %s
                    %s
                    <exclude-unlisted-classes>true</exclude-unlisted-classes>
                    <shared-cache-mode>NONE</shared-cache-mode>
                    <properties>
                      <property name="jakarta.persistence.schema-generation.database.action" value="create"/>
                    </properties>
                  </persistence-unit>
                </persistence>
                """.formatted(
                        dataSource.isEmpty() ? "" : "<jta-data-source>" + dataSource + "</jta-data-source>",
                        entities.stream()
                                .map(type -> "<class>" + type.getName() + "</class>")
                                .collect(joining())));
    }

    private List<JavaArchive> libraries() {
        // WildFly's Hibernate has no dialect for SQLite.
        Stream<Path> dialects = entities.isEmpty()
                ? Stream.empty()
                : Stream.of(Build.target().resolve("servers/hibernate-community-dialects.jar"));
        return Stream.concat(libraries.stream(), dialects)
                .distinct()
                .map(Application::jar)
                .toList();
    }

    private static JavaArchive outboxCdi() {
        return jar(Build.locationOf(DomainEvent.class));
    }

    private static JavaArchive outboxEjb() {
        return jar(Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> entry.matches(".*outbox-ejb(-[^/\\\\]*(?<!-tests)\\.jar|.target.classes)"))
                .map(Path::of)
                .findFirst()
                .orElseThrow());
    }

    /** An IDE has folders on the class path where Maven has jars. */
    private static JavaArchive jar(Path location) {
        if (!Files.isDirectory(location)) {
            return ShrinkWrap.createFromZipFile(JavaArchive.class, location.toFile());
        }
        String module = location.getParent().getParent().getFileName().toString();
        return ShrinkWrap.create(ExplodedImporter.class, module + ".jar")
                .importDirectory(location.toFile())
                .as(JavaArchive.class);
    }
}
