package io.outboxee.internal.platform;

import io.outboxee.internal.config.ConfigException;
import io.outboxee.internal.config.JndiNames;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/** The application's JTA persistence units, as its {@code META-INF/persistence.xml} files declare them. */
public record PersistenceUnits(List<Unit> units) {

    private static final String FILE = "META-INF/persistence.xml";

    /** A unit, and the JNDI name of its data source as the file spells it. */
    public record Unit(String name, String dataSource) {}

    /** Reads every file that one of these class loaders sees. In an EAR, no single one sees them all. */
    public static PersistenceUnits seenBy(Collection<ClassLoader> loaders) {
        Map<String, URL> files = new TreeMap<>();
        for (ClassLoader loader : loaders) {
            loader.resources(FILE).forEach(file -> files.put(file.toString(), file));
        }
        return new PersistenceUnits(files.values().stream()
                .flatMap(file -> read(file).stream())
                .distinct()
                .toList());
    }

    /** Empty for a unit that is resource-local or unknown, or whose name two modules give to different data sources. */
    public Optional<String> dataSourceOf(String unitName) {
        List<String> found = JndiNames.distinct(units.stream()
                .filter(unit -> unit.name().equals(unitName))
                .map(Unit::dataSource)
                .toList());
        return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
    }

    /** Each once, however it is spelt. */
    public List<String> dataSources() {
        return JndiNames.distinct(units.stream().map(Unit::dataSource).toList());
    }

    private static List<Unit> read(URL file) {
        try {
            URLConnection connection = file.openConnection();
            // A cached jar would stay open, and would serve the old file after a redeployment.
            connection.setUseCaches(false);
            try (InputStream text = connection.getInputStream()) {
                return named("persistence-unit", parser().parse(text).getDocumentElement())
                        .filter(unit -> !isResourceLocal(unit))
                        .map(unit -> new Unit(unit.getAttribute("name"), dataSource(unit)))
                        .toList();
            }
        } catch (IOException | SAXException | ParserConfigurationException unreadable) {
            throw new ConfigException(file + " cannot be read: " + unreadable.getMessage(), unreadable);
        }
    }

    private static boolean isResourceLocal(Element unit) {
        return property(unit, "jakarta.persistence.transactionType")
                .orElseGet(() -> unit.getAttribute("transaction-type").strip())
                .equals("RESOURCE_LOCAL");
    }

    private static String dataSource(Element unit) {
        return property(unit, "jakarta.persistence.jtaDataSource")
                .or(() -> named("jta-data-source", unit)
                        .map(element -> element.getTextContent().strip())
                        .findFirst())
                .filter(name -> !name.isEmpty())
                .orElse(JndiNames.DEFAULT_DATA_SOURCE);
    }

    private static Optional<String> property(Element unit, String name) {
        return named("property", unit)
                .filter(property -> property.getAttribute("name").equals(name))
                .map(property -> property.getAttribute("value").strip())
                .findFirst();
    }

    private static Stream<Element> named(String name, Element parent) {
        NodeList found = parent.getElementsByTagNameNS("*", name);
        return IntStream.range(0, found.getLength()).mapToObj(index -> (Element) found.item(index));
    }

    // The JDK's own parser, since one that the application bundles may not know these settings.
    private static DocumentBuilder parser() throws ParserConfigurationException {
        DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultNSInstance();
        factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
        return factory.newDocumentBuilder();
    }
}
