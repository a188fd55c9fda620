"""The boot loader's paths, -verbose:class, and the limits of class loading."""

import re

from support import JDK, TallyTest

ASM = "/usr/share/java/asm.jar"

# Defines classes of a chosen shape, and says how that ends.
SHAPES = """
    import org.objectweb.asm.*;

    class Shapes extends ClassLoader implements Opcodes {
        Class<?> define(String name, int access, int fields, String parent, String... interfaces) {
            ClassWriter writer = new ClassWriter(0);
            writer.visit(V17, access, name, null, parent, interfaces);
            for (int i = 0; i < fields; i++) writer.visitField(0, "f" + i, "J", null, null);
            byte[] file = writer.toByteArray();
            return defineClass(name, file, 0, file.length);
        }

        void chain(int length, int fields) throws Exception {
            String parent = "java/lang/Object";
            for (int i = 1; i <= length; i++) parent = define("C" + i, 0, fields, parent).getName();
            Class.forName(parent, true, this);
        }

        /** Each level has two interfaces that extend both of the level before. */
        void diamonds(int levels) throws Exception {
            String[] level = {};
            for (int i = 0; i < levels; i++) {
                String[] next = {"L" + i, "R" + i};
                for (String name : next)
                    define(name, ACC_INTERFACE | ACC_ABSTRACT, 0, "java/lang/Object", level);
                level = next;
            }
            Class.forName(define("C", 0, 0, "java/lang/Object", level).getName(), true, this);
        }

        static void fill(boolean keep) {
            var kept = new java.util.ArrayList<Object>();
            try {
                for (int i = 0; i < 2000; i++) {
                    Class<?> made = new Shapes().define("C", 0, 500, "java/lang/Object");
                    kept.add(keep ? made : new java.lang.ref.SoftReference<>(made));
                }
                System.out.println("fits");
            } catch (OutOfMemoryError full) {
                kept.clear();
                System.out.println(full.getMessage());
            }
        }

        /** A duplicate and a missing superclass, again and again. */
        void persist() {
            var errors = new java.util.TreeSet<String>();
            for (int i = 0; i < 4000; i++) {
                try {
                    define("C" + i % 2, 0, 500, i % 2 == 0 ? "java/lang/Object" : "Missing");
                } catch (LinkageError error) {
                    errors.add(error.getClass().getSimpleName());
                }
            }
            System.out.println(errors + " " + define("C1", 0, 0, "C0"));
        }

        /** Loads a chain of classes from its far end. */
        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (!name.startsWith("C")) throw new ClassNotFoundException(name);
            int number = Integer.parseInt(name.substring(1));
            return define(name, 0, 0, number == 1 ? "java/lang/Object" : "C" + (number - 1));
        }

        public static void main(String[] args) throws Exception {
            switch (args[0]) {
                case "chain" -> new Shapes().chain(Integer.parseInt(args[1]), 0);
                case "wide" -> new Shapes().chain(Integer.parseInt(args[1]), 60000);
                case "persist" -> new Shapes().persist();
                case "descend" -> Class.forName("C" + args[1], true, new Shapes());
                case "diamonds" -> new Shapes().diamonds(200);
                default -> { fill(false); fill(true); fill(true); fill(false); }
            }
        }
    }
"""


class Limits(TallyTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("Shapes", SHAPES, "-cp", ASM, "-XDstringConcat=inline")
        self.shapes = ("-cp", f".:{ASM}", "Shapes")

    def test_hierarchies(self) -> None:
        self.output(self.tally(*self.shapes, "chain", "2000"))
        self.assert_refused(self.tally(*self.shapes, "chain", "2001"), "LinkageError", "2000")
        self.output(self.tally(*self.shapes, "descend", "150"))
        self.assert_refused(self.tally(*self.shapes, "descend", "100000"), "StackOverflowError")
        self.output(self.tally(*self.shapes, "diamonds"))
        self.output(self.tally(*self.shapes, "wide", "2"))
        self.assert_refused(self.tally(*self.shapes, "wide", "3"), "LinkageError", "C3", "bytes")

    def test_metaspace_is_reclaimed_before_it_runs_out(self) -> None:
        outcome = self.tally("-XX:MaxMetaspaceSize=16m", *self.shapes, "fill")
        self.assertEqual(self.output(outcome).split(), ["fits", "Metaspace", "Metaspace", "fits"])
        outcome = self.tally("-XX:MaxMetaspaceSize=16m", *self.shapes, "persist")
        self.assertEqual(self.output(outcome), "[LinkageError, NoClassDefFoundError] class C1\n")

    def test_interned_strings_take_no_metaspace(self) -> None:
        self.compile("Main", """
            class Main { public static void main(String[] args) throws Exception {
                String[] kept = new String[900_000];
                for (int i = 0; i < kept.length; i++) kept[i] = Integer.toString(i).intern();
                System.out.println(new java.net.URI("a:" + kept[7]));
            } }""")
        self.assertEqual(self.output(self.tally("-XX:MaxMetaspaceSize=16m", "Main")), "a:7\n")


class BootLoader(TallyTest):
    def test_appended_folders_and_jars(self) -> None:
        self.javac(self.write("A.java", "package a; public class A {}"),
                   self.write("B.java", "package b; public class B extends a.A {}"),
                   self.write("Main.java", """
            class Main {
                public static void main(String[] args) {
                    for (Class<?> c = b.B.class; c != null; c = c.getSuperclass())
                        System.out.println(java.util.Arrays.asList(
                            c, c.getClassLoader(), c.getModule().isNamed(), c.getPackage()));
                }
            }"""))
        (self.folder / "two wörds").mkdir()
        (self.folder / "a").rename(self.folder / "two wörds/a")
        self.output(self.execute(JDK / "bin/jar", "cf", "b.jar", "b"))
        self.write("damaged.jar", "no jar")
        path = "-Xbootclasspath/a:absent:damaged.jar:b.jar:two wörds"
        self.assertIn("class b.B, null", self.assert_like_java(path, "Main").stdout)

    def test_patched_module(self) -> None:
        self.javac("--patch-module", "java.base=src", self.write("src/java/util/Stack.java", """
            package java.util;
            public class Stack<E> { public String toString() { return "patched"; } }"""))
        self.compile("Main", """
            class Main {
                public static void main(String[] a) { System.out.print(new java.util.Stack<>()); }
            }""")
        (self.folder / "patch").mkdir()
        (self.folder / "java").rename(self.folder / "patch/java")
        outcome = self.assert_like_java("--patch-module", "java.base=patch", "Main")
        self.assertEqual(outcome.stdout, "patched")

    def test_classes_of_the_other_built_in_loaders(self) -> None:
        self.compile("Main", """
            class Main {
                public static void main(String[] args) throws Exception {
                    for (String name : args) {
                        Class<?> c = Class.forName(name);
                        ClassLoader loader = c.getClassLoader();
                        System.out.println(java.util.Arrays.asList(
                            loader.getName(), loader.getDefinedPackage(c.getPackageName()),
                            c.getProtectionDomain().getCodeSource(), loader.loadClass(name) == c));
                    }
                }
            }""")
        self.assert_like_java("Main", "java.sql.Date", "javax.sql.RowSet", "java.sql.Array",
                              "com.sun.source.tree.Tree", "com.sun.source.util.Plugin")

    def test_security_manager_guards_packages(self) -> None:
        self.compile("Main", """
            class Main {
                static void attempt(java.util.concurrent.Callable<Object> action) throws Exception {
                    try {
                        System.out.println(action.call());
                    } catch (SecurityException refusal) {
                        System.out.println(refusal);
                    }
                }
                public static void main(String[] args) throws Exception {
                    Class.forName("sun.misc.Signal", false, null);
                    System.setSecurityManager(new SecurityManager());
                    attempt(() -> sun.misc.Unsafe.class);
                    attempt(() -> sun.misc.Signal[].class);
                    attempt(() -> Class.forName("sun.misc.Signal"));
                    attempt(() -> new java.sql.Date(0).getTime());
                }
            }""")
        self.assertEqual(self.assert_like_java("Main").stdout.count("access denied"), 3)
        self.assert_like_java("-Xverify:all", "Main")

    def test_verbose_class(self) -> None:
        self.compile("Main", """
            class Main {
                static void load() throws Exception {
                    java.net.URL[] path = {new java.io.File(".").toURI().toURL()};
                    new java.net.URLClassLoader(path, null).loadClass("Main");
                }
                public static void main(String[] a) throws Exception { load(); System.gc(); }
            }""")
        log = self.output(self.tally("-verbose:class", "Main"))
        lines = re.sub(r"(?m)^\[\d+\.\d{3}s\]\[info\]| 0x\w+$", "", log).splitlines()
        self.assertEqual(lines[0], "[class,load] java.lang.Object source: jrt:/java.base")
        self.assertIn(f"[class,load] Main source: file:{self.folder}/", lines)
        self.assertIn("[class,unload] unloading class Main", lines)
