package tally.junit;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.util.List;

/**
 * The main class of {@code tally explore --test}. It runs one test class or method through the
 * launcher of the JUnit Platform, and throws what the test threw. JUnit is the user's, on the class
 * path, so all calls of it are by reflection.
 */
public final class OneTest {
    private static final String LAUNCHER = "org.junit.platform.launcher.";
    private static final String DISCOVERY = "org.junit.platform.engine.";

    private OneTest() {}

    /** Takes {@code CLASS} or {@code CLASS#METHOD}. */
    public static void main(String[] arguments) throws Throwable {
        Object summary;
        try {
            summary = run(arguments[0]);
        } catch (ClassNotFoundException e) {
            refuse("the class path needs junit-platform-launcher and the test's engine, but has no "
                    + e.getMessage());
            return;
        } catch (InvocationTargetException e) {
            refuse("JUnit cannot run " + arguments[0] + ": " + rootCause(e));
            return;
        }
        Class<?> summaryType = load(LAUNCHER + "listeners.TestExecutionSummary");
        List<?> failures = (List<?>) summaryType.getMethod("getFailures").invoke(summary);
        if (!failures.isEmpty()) {
            Class<?> failureType = load(summaryType.getName() + "$Failure");
            Throwable thrown = (Throwable) failureType.getMethod("getException").invoke(failures.get(0));
            thrown.printStackTrace();
            Thread.currentThread().setUncaughtExceptionHandler((thread, e) -> System.exit(1));
            throw thrown;
        }
        if ((Long) summaryType.getMethod("getTestsSucceededCount").invoke(summary) == 0) {
            refuse("JUnit ran no test for " + arguments[0]);
        }
        System.exit(0); // as build tools do, whatever threads the test has left
    }

    private static Object run(String name) throws ReflectiveOperationException {
        Class<?> builderType = load(LAUNCHER + "core.LauncherDiscoveryRequestBuilder");
        Object selector = load(DISCOVERY + "discovery.DiscoverySelectors")
                .getMethod(name.contains("#") ? "selectMethod" : "selectClass", String.class)
                .invoke(null, name);
        Object selectors = arrayOf(load(DISCOVERY + "DiscoverySelector"), selector);
        Object builder = builderType.getMethod("request").invoke(null);
        builderType.getMethod("selectors", selectors.getClass()).invoke(builder, selectors);
        Object request = builderType.getMethod("build").invoke(builder);

        Class<?> listenerType = load(LAUNCHER + "listeners.SummaryGeneratingListener");
        Object listener = listenerType.getConstructor().newInstance();
        Object listeners = arrayOf(load(LAUNCHER + "TestExecutionListener"), listener);
        Object launcher = load(LAUNCHER + "core.LauncherFactory").getMethod("create").invoke(null);
        load(LAUNCHER + "Launcher")
                .getMethod("execute", load(LAUNCHER + "LauncherDiscoveryRequest"), listeners.getClass())
                .invoke(launcher, request, listeners);
        return listenerType.getMethod("getSummary").invoke(listener);
    }

    private static Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name, false, ClassLoader.getSystemClassLoader());
    }

    private static Object arrayOf(Class<?> type, Object element) {
        Object array = Array.newInstance(type, 1);
        Array.set(array, 0, element);
        return array;
    }

    private static Throwable rootCause(Throwable thrown) {
        return thrown.getCause() == null ? thrown : rootCause(thrown.getCause());
    }

    private static void refuse(String message) {
        System.err.println("tally: " + message);
        System.exit(2);
    }
}
