package jdk.tools.jlink.internal;

import java.io.IOException;
import java.nio.charset.Charset;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import jdk.tools.jlink.plugin.Plugin;
import jdk.tools.jlink.plugin.PluginException;
import jdk.tools.jlink.plugin.ResourcePool;
import jdk.tools.jlink.plugin.ResourcePoolBuilder;

/**
 * A plugin for jlink that puts Tally into each image, where the JDK's modules have put HotSpot. It
 * serves jpackage and build tools too, which run jlink in their own process.
 *
 * <p>jlink has no public interface for plugins, so the VM defines this class inside jlink's module:
 * see src/jdk/boot/jlink_plugin.c.
 */
final class TallyPlugin implements Plugin, PostProcessor {
    private final String command;

    private TallyPlugin(String command) {
        this.command = command;
    }

    /** The VM calls this, with the path of the tally command. */
    static void register(String command) {
        PluginRepository.registerPlugin(new TallyPlugin(command));
    }

    @Override
    public String getName() {
        return "tally";
    }

    @Override
    public String getDescription() {
        return "Puts Tally into the image, in the place of HotSpot.";
    }

    @Override
    public Set<State> getState() {
        return EnumSet.of(State.AUTO_ENABLED, State.FUNCTIONAL);
    }

    @Override
    public ResourcePool transform(ResourcePool in, ResourcePoolBuilder out) {
        in.transformAndCopy(Function.identity(), out);
        return out.build();
    }

    @Override
    public List<String> process(ExecutableImage image) {
        String folder = image.getHome().toAbsolutePath().toString();
        try {
            Process tally =
                    new ProcessBuilder(command, "home", "--image", folder).redirectErrorStream(true).start();
            String output = new String(tally.getInputStream().readAllBytes(), Charset.defaultCharset());
            if (tally.waitFor() != 0) {
                throw new PluginException(output.strip() + "; --disable-plugin tally keeps HotSpot");
            }
            return List.of();
        } catch (IOException e) {
            throw new PluginException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PluginException(e);
        }
    }
}
