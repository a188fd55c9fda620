// The text of linkage errors and of their causes, on first use and when they are repeated.

import java.util.function.Function;
import org.objectweb.asm.Opcodes;
import support.Check;
import support.Gen;
import support.Loader;

public class LinkageMessages implements Opcodes {
    static final String OBJECT = "java/lang/Object";
    static final int STATIC = ACC_PUBLIC | ACC_STATIC;

    public static void main(String[] args) {
        supertypes();
        fields();
        methods();
        selection();
        initialization();
        loaders();
        formats();
    }

    static void supertypes() {
        Gen sub = Gen.subtype("A", "p/B");
        Gen implementor = Gen.subtype("A", OBJECT, "p/B");
        int anInterface = ACC_INTERFACE | ACC_ABSTRACT;
        String use = "ldc 1, anewarray A, pop";
        run("missing", "new p/Missing, pop");
        run("missing element", "aconst_null, ldc 1, anewarray [Lp/Missing;, pop, pop");
        run("missing superclass", use, sub);
        run("circle", use, sub, Gen.subtype("p/B", "A"));
        run("final", use, sub, new Gen(V17, ACC_PUBLIC | ACC_FINAL, "p/B", OBJECT));
        run("extends interface", use, sub, Gen.iface("p/B"));
        run("implements class", use, implementor, Gen.type("p/B"));
        run("hidden superclass", use, sub, new Gen(V17, ACC_ABSTRACT, "p/B", OBJECT));
        run("hidden interface", use, implementor, new Gen(V17, anInterface, "p/B", OBJECT));
        run("sealed class", use, sub, Gen.type("p/B").with(w -> w.visitPermittedSubclass("X")));
        run("sealed interface", use, implementor, Gen.iface("p/B").with(w -> w.visitPermittedSubclass("X")));
        run("unexported superclass", use, Gen.subtype("A", "jdk/internal/misc/VM"));
        run("unexported interface", use, Gen.subtype("A", OBJECT, "sun/nio/ch/DirectBuffer"));
        run("final method", use, Gen.subtype("A", "p/B").method(ACC_PUBLIC, "m()V", "return"),
                Gen.type("p/B").method(ACC_PUBLIC | ACC_FINAL, "m()V", "return"));
        run("hidden class", "ldc 1, anewarray [Lp/B;, pop", new Gen(V17, 0, "p/B", OBJECT));
        run("unexported class", "invokestatic jdk/internal/misc/VM.isBooted()Z, pop");
    }

    static void fields() {
        Gen holder = Gen.type("p/B").field(ACC_PRIVATE | ACC_STATIC, "mine", "I")
                .field(ACC_PROTECTED | ACC_STATIC, "ours", "I").field(ACC_STATIC, "local", "I")
                .field(ACC_PUBLIC, "instance", "I").field(STATIC | ACC_FINAL, "constant", "I");
        for (String field : new String[] {"none", "mine", "ours", "local", "instance"}) {
            run("field " + field, "getstatic p/B." + field + ":I, pop", holder);
        }
        run("static field", "aconst_null, getfield p/B.constant:I, pop", holder);
        run("final field", "ldc 1, putstatic p/B.constant:I", holder);
        run("own final field", "invokestatic A.m()V", Gen.type("A").field(STATIC | ACC_FINAL, "f", "I")
                .method(STATIC, "m()V", "ldc 1, putstatic A.f:I, return"));
        run("false nestmate", "getstatic A.f:I, pop", Gen.type("Host"),
                Gen.type("A").with(w -> w.visitNestHost("Host")).field(ACC_PRIVATE | ACC_STATIC, "f", "I"));
        run("an array for a nest host", "getstatic A.f:I, pop",
                Gen.type("A").with(w -> w.visitNestHost("[LA;")).field(ACC_PRIVATE | ACC_STATIC, "f", "I"));
        run("missing nest host", "getstatic A.f:I, pop",
                Gen.type("A").with(w -> w.visitNestHost("Host")).field(ACC_PRIVATE | ACC_STATIC, "f", "I"));
    }

    static void methods() {
        Gen holder = Gen.type("p/B").constructor().method(ACC_PRIVATE | ACC_STATIC, "mine()V", "return")
                .method(ACC_PUBLIC, "instance()V", "return").method(STATIC, "shared()V", "return");
        Gen face = Gen.iface("I").method(STATIC, "shared()V", "return");
        for (String code : new String[] {
            "aconst_null, ldc 1L, invokestatic p/B.none([Ljava/lang/String;J)[I, pop",
            "invokestatic p/B.mine()V",
            "invokestatic p/B.instance()V",
            "aconst_null, invokevirtual p/B.shared()V",
            "aconst_null, invokeinterface I.shared()V",
            "aconst_null, invokeinterface p/B.instance()V",
            "aconst_null, invokevirtual I.shared()V",
            "invokestatic I.shared()V",
            "invokestatic interface p/B.shared()V",
            "new A, invokespecial A.<init>()V",
            "new I, pop",
        }) {
            run(code, code, holder, face, Gen.subtype("A", "p/B"));
        }
    }

    static void selection() {
        String create = "new A, dup, invokespecial A.<init>()V, ";
        String call = create + "invokeinterface I.m()V";
        Gen face = Gen.iface("I").method(ACC_PUBLIC | ACC_ABSTRACT, "m()V", null);
        Gen base = new Gen(V17, ACC_PUBLIC | ACC_ABSTRACT, "B", OBJECT, "I").constructor()
                .method(ACC_PUBLIC | ACC_ABSTRACT, "m()V", null);
        Gen derived = Gen.subtype("A", "B").constructor().method(ACC_PUBLIC, "up()V",
                "aload 0, invokespecial B.m()V, return");
        Function<String, Gen> withDefault = name -> Gen.iface(name).method(ACC_PUBLIC, "m()V", "return");
        run("not implemented", call, face, Gen.type("A").constructor());
        run("no method", call, face, Gen.subtype("A", OBJECT, "I").constructor());
        run("abstract by interface", call, face, base, derived);
        run("abstract by class", create + "invokevirtual B.m()V", face, base, derived);
        run("abstract super", create + "invokevirtual A.up()V", face, base, derived);
        run("not public", call, face, Gen.subtype("A", OBJECT, "I").constructor().method(0, "m()V", "return"));
        // Later versions of the stock JVM word these after a method that they make up.
        if (Runtime.version().feature() == 17) {
            run("abstract again", call, withDefault.apply("J"), Gen.iface("I", "J").method(ACC_PUBLIC | ACC_ABSTRACT, "m()V", null),
                    Gen.subtype("A", OBJECT, "I").constructor());
            run("abstract beside another default", call, face, Gen.iface("J").method(ACC_PUBLIC, "other()V", "return"),
                    Gen.subtype("A", OBJECT, "I", "J").constructor());
        }
        run("conflict", create + "invokevirtual A.m()V", withDefault.apply("I"), withDefault.apply("J"),
                Gen.subtype("A", OBJECT, "I", "J").constructor());
    }

    static void initialization() {
        for (String thrown : new String[] {"java/lang/IllegalStateException", "java/lang/AssertionError"}) {
            Gen failing = Gen.type("B").method(ACC_STATIC, "<clinit>()V",
                    "new " + thrown + ", dup, invokespecial " + thrown + ".<init>()V, athrow");
            run("initializer", "new B, pop", failing);
            run("initializer of a superclass", "new A, pop", failing, Gen.subtype("A", "B"));
        }
    }

    static void loaders() {
        Loader loader = new Loader();
        byte[] file = Gen.type("p/A").bytes();
        show("wrong name", () -> loader.define("p.B", file));
        show("first", () -> loader.define("p.A", file));
        show("duplicate", () -> loader.define(null, file));
        show("reserved", () -> loader.define(null, Gen.type("java/evil/A").bytes()));

        Gen library = Gen.type("B").constructor().field(STATIC, "f", "LT;").method(STATIC, "m(LT;)V", "return")
                .method(ACC_PUBLIC, "v(LT;)V", "return");
        Gen face = Gen.iface("I").method(ACC_PUBLIC | ACC_ABSTRACT, "v(LT;)V", null);
        String load = "new T, pop, ";
        for (String code : new String[] {
            load + "getstatic B.f:LT;, pop",
            load + "aconst_null, invokestatic B.m(LT;)V",
            "getstatic B.f:LT;, pop, new T, pop",
            load + "new Derived, pop",
            load + "new Implementor, pop",
        }) {
            Loader parent = new Loader(library, face, Gen.type("T"));
            Loader child = new Loader(parent, main(code), Gen.type("T"),
                    Gen.subtype("Derived", "B").method(ACC_PUBLIC, "v(LT;)V", "return"),
                    Gen.subtype("Implementor", OBJECT, "I").method(ACC_PUBLIC, "v(LT;)V", "return"));
            show(code, () -> parent.loadClass("T") + " " + child.call("Main"));
        }
    }

    static void formats() {
        String use = "new A, pop";
        run("empty class name", use, Gen.type("A").method(ACC_NATIVE, "m(IL;)V", null));
        run("constructor of an interface", use, Gen.iface("A").method(ACC_PUBLIC, "<init>()I", "ldc 1, ireturn"));
        run("final and sealed", use, new Gen(V17, ACC_FINAL, "A", OBJECT).with(w -> w.visitPermittedSubclass("B")));
        run("host and member", use, Gen.type("A").with(w -> {
            w.visitNestHost("Host");
            w.visitNestMember("Member");
        }));
    }

    static Gen main(String code) {
        return Gen.type("Main").entry(code + ", aconst_null, areturn");
    }

    static void run(String label, String code, Gen... classes) {
        Loader loader = new Loader(classes).add("Main", main(code).bytes());
        show(label, () -> loader.call("Main"));
        show("  again", () -> loader.call("Main"));
    }

    static void show(String label, Check.Action action) {
        String text;
        try {
            text = String.valueOf(action.run());
        } catch (Throwable thrown) {
            text = thrown + " <- " + thrown.getCause();
        }
        Check.show(label, text.replaceAll("@(0x)?[0-9a-f]+", "@"));
    }
}
