package io.outboxee.internal.platform;

import io.outboxee.DataSubject;
import io.outboxee.EventListener;
import io.outboxee.EventType;
import io.outboxee.OnRebuild;
import io.outboxee.Upcast;
import io.outboxee.internal.config.Key;
import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.config.Provider;
import io.outboxee.internal.config.Settings;
import io.outboxee.internal.consume.listener.CarriedContext;
import io.outboxee.internal.payload.PayloadCheck;
import io.outboxee.internal.payload.PayloadCodec;
import io.outboxee.internal.payload.PayloadReader;
import io.outboxee.internal.payload.PersonalData;
import io.outboxee.internal.platform.listener.BeanMethod;
import io.outboxee.internal.platform.listener.Demarcation;
import io.outboxee.internal.platform.listener.ListenerBean;
import io.outboxee.internal.platform.listener.ListenerCatalog;
import io.outboxee.internal.platform.listener.OwnTransaction;
import io.outboxee.internal.platform.payara.WebModules;
import io.outboxee.internal.row.EventIds;
import io.outboxee.internal.write.RowMaker;
import io.outboxee.spi.ContextPropagator;
import io.outboxee.spi.Downstream;
import io.outboxee.spi.JsonbCustomizer;
import io.outboxee.spi.PayloadMapper;
import jakarta.ejb.MessageDriven;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.AmbiguousResolutionException;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.AnnotatedMethod;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.DefinitionException;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.enterprise.inject.spi.ProcessBean;
import jakarta.enterprise.inject.spi.ProcessBeanAttributes;
import jakarta.enterprise.inject.spi.ProcessManagedBean;
import jakarta.enterprise.inject.spi.ProcessSessionBean;
import jakarta.enterprise.inject.spi.WithAnnotations;
import jakarta.enterprise.inject.spi.configurator.BeanConfigurator;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.lang.reflect.Modifier;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the application's listeners and {@code spi} beans, and stops the deployment if they or the config
 * cannot work. It keeps the beans themselves: in an EAR, a library could not look up those of a WAR.
 */
public class OutboxExtension implements Extension {

    // By name, as a server without MicroProfile Health cannot load the class.
    private static final String READINESS = "io.outboxee.internal.platform.health.OutboxReadiness";
    private static final String CONSOLE = "io.outboxee.internal.console.Api";
    private static final System.Logger LOG = System.getLogger(OutboxExtension.class.getName());

    private final Map<Bean<?>, AnnotatedType<?>> listenerBeans = new ConcurrentHashMap<>();
    private final Set<Bean<?>> spiBeans = ConcurrentHashMap.newKeySet();
    private final Set<Class<?>> listenerClasses = ConcurrentHashMap.newKeySet();
    private final Set<Class<?>> sessionBeans = ConcurrentHashMap.newKeySet();
    private final Set<ClassLoader> beanLoaders = ConcurrentHashMap.newKeySet();
    private final Set<String> problems = ConcurrentHashMap.newKeySet();
    private volatile @Nullable ClassLoader ejbModule;
    private volatile @Nullable WebModules webModules;
    private volatile boolean hasConsole;
    private @Nullable Settings settings;

    <T> void listenerClass(
            @Observes @WithAnnotations({EventListener.class, Upcast.class, OnRebuild.class})
                    ProcessAnnotatedType<T> found) {
        AnnotatedType<T> type = found.getAnnotatedType();
        if (BeanMethod.isIn(type) && !type.getJavaClass().isInterface()) {
            listenerClasses.add(type.getJavaClass());
        }
        if (BeanMethod.isIn(type) && canNeverBeABean(type)) {
            problems.add("The " + UndiscoveredListeners.marksIn(List.of(type.getJavaClass())) + " methods of "
                    + type.getJavaClass().getName()
                    + " cannot work: it must be a CDI or session bean, with a constructor that has @Inject or no"
                    + " parameters, and not message-driven");
        }
        found.configureAnnotatedType()
                .filterMethods(method -> needsWatching(type, method))
                .forEach(method -> method.add(OwnTransaction.watched()));
    }

    /** Whether CDI has met this class, or a subtype of it, with a listener method. Public for CDI's proxy. */
    public boolean hasDiscovered(Class<?> type) {
        return listenerClasses.stream().anyMatch(type::isAssignableFrom);
    }

    /** Once CDI has started. */
    public WebModules webModules() {
        return Objects.requireNonNull(webModules);
    }

    void ejbModule(@Observes ProcessAnnotatedType<? extends Outbox.Starter> found) {
        if (!found.getAnnotatedType().getJavaClass().isInterface()) {
            ejbModule = found.getAnnotatedType().getJavaClass().getClassLoader();
        }
    }

    void readiness(@Observes ProcessBeanAttributes<?> found) {
        if (found.getAnnotated() instanceof AnnotatedType<?> type
                && type.getJavaClass().getName().equals(READINESS)
                && OutboxConfig.provider(settings()) == Provider.MEMORY) {
            found.veto();
        }
    }

    void managedBean(@Observes ProcessManagedBean<?> found) {
        Class<?> type = found.getBean().getBeanClass();
        if (type.getName().equals(CONSOLE)) {
            hasConsole = true;
        }
        if (type.getClassLoader() != null) {
            beanLoaders.add(type.getClassLoader());
        }
        if (BeanMethod.isIn(found.getAnnotatedBeanClass())) {
            listenerBeans.put(found.getBean(), found.getAnnotatedBeanClass());
        }
        if (found instanceof ProcessSessionBean) {
            sessionBeans.add(type);
        }
    }

    private List<Class<?>> applicationBeans() {
        return Stream.concat(sessionBeans.stream(), listenerClasses.stream())
                .filter(type -> !type.getName().startsWith("io.outboxee.internal."))
                .toList();
    }

    private Optional<String> undiscoveredListeners() {
        List<String> marks =
                BeanMethod.MARKS.stream().map(Class::descriptorString).toList();
        return UndiscoveredListeners.among(
                UndiscoveredListeners.inJarsOf(applicationBeans(), marks), this::hasDiscovered);
    }

    void spiBean(@Observes ProcessBean<?> found) {
        Set<?> types = found.getBean().getTypes();
        if (types.contains(JsonbCustomizer.class)
                || types.contains(PayloadMapper.class)
                || types.contains(ContextPropagator.class)
                || types.contains(Downstream.class)) {
            spiBeans.add(found.getBean());
        }
    }

    void addBeans(@Observes AfterBeanDiscovery discovery, BeanManager beans) {
        PersistenceUnits units = PersistenceUnits.seenBy(beanLoaders);
        OutboxConfig config = OutboxConfig.read(settings(), units.dataSources());
        ListenerCatalog catalog = new ListenerCatalog(config);
        listenerBeans.forEach(catalog::add);
        problems.addAll(catalog.problems());
        undiscoveredListeners().ifPresent(problems::add);
        if (ejbModule == null) {
            problems.add("The outbox's session beans are missing. Depend on io.outboxee:outbox-ejb; in an EAR, make"
                    + " that jar an EJB module");
        }
        if (!problems.isEmpty()) {
            discovery.addDefinitionError(new DefinitionException(
                    String.join("\n", problems.stream().sorted().toList())));
            return;
        }
        catalog.warnings().forEach(warning -> LOG.log(System.Logger.Level.WARNING, warning));

        if (config.consoleRole() != null && !hasConsole) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    Key.CONSOLE_ROLE + " is set, but there is no console: add io.outboxee:outbox-console to the WAR");
        }
        Settings read = settings();
        singleton(discovery, Settings.class, lookup -> read);
        singleton(discovery, OutboxConfig.class, lookup -> config);
        singleton(discovery, PersistenceUnits.class, lookup -> units);
        WebModules wars = new WebModules(Objects.requireNonNull(ejbModule));
        webModules = wars;
        singleton(discovery, WebModules.class, lookup -> wars);
        singleton(discovery, ListenerCatalog.class, lookup -> catalog);
        singleton(discovery, DownstreamBeans.class, lookup -> new DownstreamBeans(beansOf(Downstream.class)));
        singleton(discovery, CarriedContext.class, lookup -> new CarriedContext(all(ContextPropagator.class, beans)));
        singleton(discovery, PayloadCodec.class, lookup -> codec(beans)).disposeWith((codec, lookup) -> codec.close());
        singleton(
                discovery,
                PayloadReader.class,
                lookup -> catalog.reader(
                        lookup.select(PayloadCodec.class).get(), method -> new ListenerBean(beans, method)));
        singleton(
                discovery,
                PayloadCheck.class,
                lookup -> catalog.payloadCheck(lookup.select(PayloadCodec.class).get()));
        singleton(discovery, PersonalData.class, lookup -> personalData(catalog, lookup));
        singleton(
                discovery,
                RowMaker.class,
                lookup -> new RowMaker(
                        lookup.select(PayloadCodec.class).get(),
                        lookup.select(PayloadCheck.class).get(),
                        lookup.select(PersonalData.class).get(),
                        config.maxPayloadBytes(),
                        catalog.exactTypes()));
    }

    /** The events in the application's jars count too, as nobody here may listen for them. */
    private PersonalData personalData(ListenerCatalog catalog, Instance<Object> lookup) {
        PersonalData personal = catalog.personalData(
                lookup.select(PayloadCodec.class).get(),
                lookup.select(PayloadReader.class).get());
        List<String> signsOfAnEvent =
                List.of(DataSubject.class.descriptorString(), EventType.class.descriptorString(), EventIds.OCCURRED_AT);
        personal.add(PersonalData.markedEvents(UndiscoveredListeners.inJarsOf(applicationBeans(), signsOfAnEvent)));
        return personal;
    }

    private PayloadCodec codec(BeanManager beans) {
        List<Bean<?>> mappers = beansOf(PayloadMapper.class);
        if (mappers.isEmpty()) {
            return new PayloadCodec(all(JsonbCustomizer.class, beans));
        }
        try {
            Bean<?> chosen = beans.<Object>resolve(Set.copyOf(mappers));
            return new PayloadCodec(reference(chosen, PayloadMapper.class, beans));
        } catch (AmbiguousResolutionException several) {
            List<String> names =
                    mappers.stream().map(bean -> bean.getBeanClass().getName()).toList();
            throw new IllegalStateException(PayloadCodec.severalMappers(names), several);
        }
    }

    // The EJB module's view: in an EAR it takes in the other EJB modules as well as the libraries.
    private synchronized Settings settings() {
        if (settings == null) {
            ClassLoader loader = ejbModule;
            settings = new Settings(loader == null ? ConfigProvider.getConfig() : ConfigProvider.getConfig(loader));
        }
        return settings;
    }

    private <T> List<T> all(Class<T> type, BeanManager beans) {
        return beansOf(type).stream().map(bean -> reference(bean, type, beans)).toList();
    }

    private static <T> T reference(Bean<?> bean, Class<T> type, BeanManager beans) {
        return type.cast(beans.getReference(bean, type, beans.createCreationalContext(bean)));
    }

    private List<Bean<?>> beansOf(Class<?> type) {
        return spiBeans.stream()
                .filter(bean -> bean.getTypes().contains(type))
                .sorted(Comparator.comparing(bean -> bean.getBeanClass().getName()))
                .toList();
    }

    private static <T> BeanConfigurator<T> singleton(
            AfterBeanDiscovery discovery, Class<T> type, Function<Instance<Object>, T> make) {
        return discovery
                .<T>addBean()
                .beanClass(type)
                .types(type, Object.class)
                .scope(Singleton.class)
                .produceWith(make);
    }

    private static boolean needsWatching(AnnotatedType<?> type, AnnotatedMethod<?> method) {
        EventListener listener = method.getAnnotation(EventListener.class);
        return listener != null
                && !listener.idempotent()
                && Demarcation.of(type, method).beginsTransaction();
    }

    private static boolean canNeverBeABean(AnnotatedType<?> type) {
        boolean constructible = type.getConstructors().stream()
                .anyMatch(constructor ->
                        constructor.getParameters().isEmpty() || constructor.isAnnotationPresent(Inject.class));
        return type.isAnnotationPresent(MessageDriven.class)
                || (!constructible && !Modifier.isAbstract(type.getJavaClass().getModifiers()));
    }
}
