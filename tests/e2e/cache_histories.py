"""Seeded histories of a program whose files and caches change between its runs.

The program's classes each come in several editions, which differ in what cached code could have
built in: offsets of fields, slots of methods, supertypes, access, and what verifies. Each run is
compared with one that has no cache.
"""

import random
import shutil
import zipfile
from pathlib import Path

from support import TallyTest

MAIN = """
    import java.lang.reflect.Method;
    import java.net.*;
    import java.nio.file.Path;
    import java.util.*;

    public class Main {
        static void run(ClassLoader loader, String steps) throws Exception {
            Method find = ClassLoader.class.getDeclaredMethod("findLoadedClass", String.class);
            find.setAccessible(true);
            for (char step : steps.toCharArray()) {
                try {
                    System.out.print(Class.forName("p.User", true, loader)
                        .getMethod("step", char.class).invoke(null, step));
                } catch (Throwable thrown) {
                    Throwable cause = thrown.getCause() == null ? thrown : thrown.getCause();
                    System.out.print(cause.getClass());
                }
                for (String name : "p.Base p.Part p.Shape q.Tool q.Extra".split(" "))
                    System.out.print(find.invoke(loader, name) == null ? " -" : " " + name);
                System.out.println(" " + loader.getDefinedPackages().length);
            }
        }

        /** The arguments are the steps, and then any path for two loaders of the program's own. */
        public static void main(String[] args) throws Exception {
            if (args.length == 1) run(Main.class.getClassLoader(), args[0]);
            URL[] path = new URL[args.length - 1];
            for (int i = 1; i < args.length; i++) path[i - 1] = Path.of(args[i]).toUri().toURL();
            for (int i = 0; i < 2 && path.length > 0; i++) run(new URLClassLoader(path), args[0]);
        }
    }
    """

# Enough for a run to ask for a snapshot.
FILLER = "".join(f"((Runnable) () -> calls += {i}).run();" for i in range(8))

USER = """package p; import q.*;
    public class User extends Base { static int calls; int own = %d;
        static { %s }
        static Base widen(Part part) { return part; }
        public static Object step(char step) {
            switch (step) {
                case 'a': return new Part().size + new Part().size();
                case 'b': return Tool.count++ + Tool.name() + ++calls;
                case 'c': return new User().own + new User().size + new User().local();
                case 'd': Object o = new Part();
                    return (o instanceof Shape) + " " + ((Base) o).local();
                case 'e': Shape shape = Extra::sides; return shape.sides() + shape.twice();
                case 'f': return new Extra().depth + " " + Extra.class.getSuperclass();
                case 'g': return new Part[1].getClass() + " " + (widen(new Part()) instanceof Part);
                default: return "literal" == new String("literal").intern();
            }
        }
    }"""

# The first edition of each is what the others are compiled against.
EDITIONS = {
    "p/User": [USER % (1, FILLER), USER % (2, FILLER)],
    "p/Base": [f"package p; public class Base {{ {members} }}" for members in (
        "public int size = 1; public int size() { return 2; } int local() { return 3; }",
        "long pad; public int size = 4; void first() {} public int size() { return 5; }"
        " int local() { return 6; }",
        "public volatile int size = 7; public int size() { return 8; } int local() { return 9; }",
        "public static int size = 1; public final int size() { return 2; }"
        " int local() { return 3; }")],
    "p/Part": [f"package p; public {declaration}" for declaration in (
        "class Part extends Base implements Shape { public int sides() { return 3; }"
        " int local() { return 30; } }",
        "class Part extends Base { int more; public int size() { return 40; } }",
        "class Part { public int size = 50; public int size() { return 60; } }",
        "abstract class Part extends Base {}")],
    "p/Shape": [f"package p; public interface Shape {{ int sides(); {more} }}" for more in (
        "default int twice() { return 2 * sides(); }", "default int twice() { return -1; }", "")],
    "q/Tool": [f"package q; {declaration}" for declaration in (
        'public class Tool { public static int count = 1;'
        ' public static String name() { return "a"; } }',
        'public class Tool { static long pad; public static int count = 2;'
        ' public static String name() { return "b"; } }',
        'public class Tool { public static int count = 3; static String name() { return "c"; } }',
        'class Tool { public static int count = 4; public static String name() { return "d"; } }',
        'public class Tool { public static int count = 1 / "".length();'
        ' public static String name() { return "e"; } }')],
    "q/Extra": [f"package q; public class Extra {rest} }}" for rest in (
        "{ public int depth = 1; public static int sides() { return 4; }",
        "extends p.Base { public int depth = 2; public static int sides() { return 5; }",
        "{ public int depth = 3; public int sides() { return 6; }")],
}

PLACES = ["folder", "one.jar", "two.jar"]


class HistoryTest(TallyTest):
    has_snapshots = True

    def setUp(self) -> None:
        super().setUp()
        self.compile("Main", MAIN, "-d", "main")
        self.classes: dict[str, list[bytes]] = {name: [] for name in EDITIONS}
        for edition in range(max(map(len, EDITIONS.values()))):
            names = [name for name, texts in EDITIONS.items() if edition < len(texts)]
            # Later editions are compiled one by one, as they break each other.
            for group in [names] if edition == 0 else [[name] for name in names]:
                sources = [self.write(f"src/{name}.java", EDITIONS[name][edition])
                           for name in group]
                self.output(self.tally("-m", "jdk.compiler/com.sun.tools.javac.Main", "-cp",
                                       "edition0", "-d", f"edition{edition}", *sources))
                for name in group:
                    self.classes[name].append(
                        (self.folder / f"edition{edition}/{name}.class").read_bytes())
        self.output(self.tally("cache", "clear"))

    def lay_out(self, content: dict[tuple[str, str], int]) -> None:
        """`content` gives the edition of each class in each place."""
        shutil.rmtree(self.folder / "folder", ignore_errors=True)
        (self.folder / "folder").mkdir()
        with (zipfile.ZipFile(self.folder / "one.jar", "w", zipfile.ZIP_DEFLATED) as one,
              zipfile.ZipFile(self.folder / "two.jar", "w") as two):
            for (place, name), edition in content.items():
                if place == "folder":
                    self.write(f"folder/{name}.class", "").write_bytes(self.classes[name][edition])
                else:
                    (one if place == "one.jar" else two).writestr(f"{name}.class",
                                                                  self.classes[name][edition])

    def damage(self, rng: random.Random) -> None:
        files = sorted(self.cache.glob("tally/snapshots/*"))
        file = rng.choice([file for file in files if file.stat().st_size])
        with open(file, "r+b") as opened:
            offset = rng.randrange(file.stat().st_size)
            if rng.random() < 0.3:
                opened.truncate(offset)
            else:
                opened.seek(offset)
                opened.write(rng.randbytes(rng.choice([1, 4096])))

    def change(self, rng: random.Random, content: dict[tuple[str, str], int],
               path: list[str]) -> None:
        name, kind = rng.choice(list(EDITIONS)), rng.random()
        if kind < 0.55:
            content[rng.choice(PLACES), name] = rng.randrange(len(EDITIONS[name]))
        elif kind < 0.65 and content:
            del content[rng.choice(sorted(content))]
        elif kind < 0.8:
            rng.shuffle(path)
        elif kind < 0.95:
            link = self.folder / "link.jar"
            link.unlink()
            link.symlink_to(rng.choice(PLACES[1:]))
        else:
            self.damage(rng)

    def forget_program(self) -> None:
        for file in self.cache.glob("tally/snapshots/*.snapshot"):
            with open(file, "rb") as opened:
                if b"-Dsun.java.command=" in opened.read(4096):
                    file.unlink()

    def play(self, seed: int) -> int:
        """Returns how many of its runs woke a class."""
        rng = random.Random(seed)
        content = {(rng.choice(PLACES), name): 0 for name in EDITIONS}
        path = [*PLACES, "link.jar"]
        (self.folder / "link.jar").unlink(missing_ok=True)
        (self.folder / "link.jar").symlink_to(Path("one.jar"))
        self.forget_program()
        has_own_loaders, woken = rng.random() < 0.3, 0
        for run in range(7):
            self.lay_out(content)
            steps = "abcdefgh" if run == 0 else "".join(rng.choices("abcdefgh", k=8))
            args = ["--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp",
                    *(["main", "Main", steps, *path] if has_own_loaders
                      else [":".join(["main", *path]), "Main", steps])]
            cached = self.tally("-Xtally:stats,stats-only=classes", *args)
            expected = self.output(self.tally("-Xtally:cache=off", *args))
            self.assertEqual(self.output(cached), expected, f"run {run} of seed {seed}")
            woken += "woken from the snapshot: 0" not in cached.stderr
            self.change(rng, content, path)
        return woken

    def play_all(self, seeds: range) -> None:
        woken = sum(self.play(seed) for seed in seeds)
        self.assertGreater(woken, 4 * len(seeds))
