import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.apache.logging.log4j.ThreadContext;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilderFactory;

/** Log4j 2 finds its plugins by reflection, and its callers by walking the stack. */
public class Log4jLocations {
    public static void main(String[] args) throws InterruptedException {
        var setup = ConfigurationBuilderFactory.newConfigurationBuilder();
        setup.add(setup.newAppender("out", "Console").add(setup.newLayout("PatternLayout")
                .addAttribute("pattern", "%p [%t] %c %C.%M:%L %X %m%n%ex{2}")));
        setup.add(setup.newRootLogger(Level.DEBUG).add(setup.newAppenderRef("out")));
        Configurator.initialize(setup.build());
        Logger log = LogManager.getLogger();
        for (int order = 1; order <= 3; order++) {
            int number = order;
            Thread worker = new Thread(() -> {
                ThreadContext.put("order", "n" + number);
                try {
                    log.debug("share is {}", 12 / (number - 2));
                } catch (ArithmeticException e) {
                    log.error("no share", e);
                }
            }, "worker-" + order);
            worker.start();
            worker.join();
        }
    }
}
