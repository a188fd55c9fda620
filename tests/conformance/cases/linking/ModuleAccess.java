// Readability and exports between modules that are made, changed and unloaded at run time.

import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import support.Check;
import support.Gen;
import support.Loader;

public class ModuleAccess implements Opcodes {
    static ModuleLayer.Controller define(Loader loader, ModuleDescriptor... descriptors) {
        Set<ModuleReference> all = Arrays.stream(descriptors).map(descriptor -> new ModuleReference(descriptor, null) {
            @Override
            public ModuleReader open() {
                throw new UnsupportedOperationException();
            }
        }).collect(Collectors.toSet());
        ModuleFinder finder = new ModuleFinder() {
            @Override
            public Optional<ModuleReference> find(String name) {
                return all.stream().filter(module -> module.descriptor().name().equals(name)).findAny();
            }

            @Override
            public Set<ModuleReference> findAll() {
                return all;
            }
        };
        Configuration graph = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(),
                Arrays.stream(descriptors).map(ModuleDescriptor::name).toList());
        return ModuleLayer.defineModules(graph, List.of(ModuleLayer.boot()), name -> loader);
    }

    static int callers;

    /** Uses a class from a new one, as a failure to resolve is remembered. */
    static String use(Loader loader, String from, String target) {
        String name = from + ".Caller" + callers++;
        loader.add(name, Gen.type(name.replace('.', '/'))
                .method(ACC_STATIC, "<clinit>()V", "ldc 0, anewarray " + target + ", return").bytes());
        return outcome(() -> Class.forName(name, true, loader));
    }

    static String outcome(Check.Action action) {
        try {
            return String.valueOf(action.run());
        } catch (Throwable thrown) {
            return thrown.toString().replaceAll("@(0x)?[0-9a-f]{5,}", "@");
        }
    }

    static WeakReference<Loader> befriendAndDrop(ModuleLayer.Controller layer, Module owner, Loader parent) {
        Loader loader = new Loader(parent);
        layer.addExports(owner, "secret", loader.getUnnamedModule()).addReads(owner, loader.getUnnamedModule());
        Check.show("a friend", use(loader, "guest", "secret/B"));
        return new WeakReference<>(loader);
    }

    public static void main(String[] args) throws Exception {
        Loader loader = new Loader(Gen.type("api/A"), Gen.type("secret/B"), Gen.type("loose/C"));
        ModuleLayer.Controller layer = define(loader,
                ModuleDescriptor.newModule("lib").version("1.2").exports("api").packages(Set.of("secret")).build(),
                ModuleDescriptor.newModule("app").packages(Set.of("main")).build());
        Module lib = layer.layer().findModule("lib").orElseThrow();
        Module app = layer.layer().findModule("app").orElseThrow();

        Check.show("not read", use(loader, "main", "api/A"));
        Check.show("unnamed not read", use(loader, "main", "loose/C"));
        Check.show("the JDK not read", use(loader, "main", "java/sql/Date"));
        layer.addReads(app, lib).addReads(app, loader.getUnnamedModule());
        Check.show("read", use(loader, "main", "api/A"), use(loader, "main", "loose/C"));
        Check.show("not exported", use(loader, "main", "[Lsecret/B;"));
        layer.addExports(lib, "secret", app);
        Check.show("exported to one", use(loader, "main", "secret/B"), use(loader, "loose", "secret/B"));
        Check.show("arrays", Class.forName("[[Lapi.A;", false, loader).getModule(), int[].class.getModule());
        Check.show("cast", outcome(() -> (String) java.lang.reflect.Array.newInstance(
                loader.loadClass("api.A"), 0)));

        WeakReference<Loader> friend = befriendAndDrop(layer, lib, loader);
        Check.show("the friend is unloaded", Check.collectUntil(() -> friend.get() == null));
        Check.show("its successor", use(new Loader(loader), "guest", "secret/B"));

        Check.show("same module", outcome(() -> define(loader, ModuleDescriptor.newModule("lib").build())));
        for (String taken : List.of("api", "loose")) {
            Check.show("same package", outcome(() -> define(loader,
                    ModuleDescriptor.newModule("late").packages(Set.of(taken)).build())));
        }
    }
}
