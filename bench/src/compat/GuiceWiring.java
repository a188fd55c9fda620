import com.google.inject.AbstractModule;
import com.google.inject.ConfigurationException;
import com.google.inject.Guice;
import com.google.inject.Inject;
import com.google.inject.Injector;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import com.google.inject.matcher.Matchers;
import java.util.List;

/** Guice reads annotations and generic types, and generates classes to intercept calls. */
public class GuiceWiring extends AbstractModule {
    @Singleton
    public static class Kitchen {
        @Inject
        private List<String> menu;

        public String serve(int dish) {
            return menu.get(dish);
        }
    }

    @Provides
    List<String> menu() {
        return List.of("soup", "pie");
    }

    @Override
    protected void configure() {
        bindInterceptor(Matchers.subclassesOf(Kitchen.class), Matchers.any(),
                call -> call.getMethod().getName() + " gave " + call.proceed());
    }

    public static void main(String[] args) {
        Injector injector = Guice.createInjector(new GuiceWiring());
        Kitchen kitchen = injector.getInstance(Kitchen.class);
        System.out.println(kitchen.serve(1) + " " + (kitchen == injector.getInstance(Kitchen.class)));
        try {
            injector.getInstance(Runnable.class);
        } catch (ConfigurationException e) {
            System.out.println(e.getMessage());
        }
    }
}
