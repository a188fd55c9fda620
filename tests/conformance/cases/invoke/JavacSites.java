// Lambdas, string concatenation and records' methods in each form that javac gives them.
// @javac-args -XDstringConcat=indyWithConstants
import static support.Check.*;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;
import java.util.function.*;
import java.util.stream.Stream;

public class JavacSites {
    interface Loose { Object of(String text); }

    interface Tight { String of(String text); }

    interface Both extends Loose, Tight {}

    interface Defaulted {
        Object MARK = note("interface initialized");

        void run();

        private String secret() { return "secret"; }

        default Supplier<String> teller() { return this::secret; }
    }

    record Empty() {}

    record All(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text, Object any) {}

    record Pair(Object left, Object right) {}

    /** Says when it is used. */
    record Loud(String name) {
        @Override public String toString() { return note("toString " + name) == null ? name : null; }
        @Override public int hashCode() { return note("hashCode " + name) == null ? 7 : 0; }
        @Override public boolean equals(Object other) { return note("equals " + name) == null; }
    }

    static final class Nameless {
        @Override public String toString() { return null; }
    }

    static Object note(String text) {
        System.out.println("  " + text);
        return null;
    }

    static List<String> members(Member[] members) {
        return Stream.of(members).map(m -> m.getModifiers() + " " + m.getName().replaceAll(".*Lambda.*", "new"))
                .sorted().toList();
    }

    static void describeClass(String label, Object lambda) {
        Class<?> type = lambda.getClass();
        show(label, type.getName().replaceAll("\\d*/.*", ""), type.getModifiers(), type.isHidden(), type.getNestHost(),
                type.getProtectionDomain() == JavacSites.class.getProtectionDomain(), type.getInterfaces(),
                members(type.getDeclaredFields()), members(type.getDeclaredMethods()),
                members(type.getDeclaredConstructors()));
    }

    @SuppressWarnings("unchecked")
    static <T> T copy(T lambda) throws Exception {
        Method replace = lambda.getClass().getDeclaredMethod("writeReplace");
        replace.setAccessible(true);
        show("  serial form", replace.invoke(lambda));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(lambda);
        return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    static Runnable idle() {
        return () -> {};
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    static void lambdas(long wide, double real, char letter, String text) throws Exception {
        Supplier<String> capturing = () -> wide + text + real + letter;
        Both bridged = String::trim;
        Runnable marked = (Runnable & RandomAccess & Serializable) () -> {};
        describeClass("capturing", capturing);
        describeClass("bridged", bridged);
        describeClass("marked", marked);
        show("one instance", idle() == idle());
        hot("captured", capturing::get);
        hot("bridges", () -> ((Loose) bridged).of(" a ") + ((Tight) bridged).of(" b "));
        hot("constructor", () -> ((IntFunction<List<?>>) ArrayList::new).apply(3));
        hot("boxed and widened", () -> ((Function<Integer, Object>) Long::toHexString).apply(-1));
        hot("generic result", () -> ((ToDoubleFunction<List<Integer>>) l -> l.get(0)).applyAsDouble(List.of(2))
                + ((IntToLongFunction) List.of(5)::get).applyAsLong(0));
        hot("dropped result", () -> {
            ((LongConsumer) Math::abs).accept(wide);
            return "dropped";
        });
        hot("polluted", () -> ((Function) (Function<String, Integer>) String::length).apply(1));
        hot("null to unbox", () -> ((Function<Integer, Integer>) Math::abs).apply(null));
        attempt("private in an interface", () -> ((Defaulted) () -> {}).teller().get());
        attempt("caller sensitive", () -> ((Callable) Class::forName).call("JavacSites"));
        show("serialized", copy((Supplier<String> & Serializable) () -> text + wide + letter).get());
        show("serialized", copy((ToIntFunction<List<?>> & Serializable) List::size).applyAsInt(List.of(1)));
        show("serialized", copy((Supplier<Object> & Serializable) StringBuilder::new).get().getClass());
        show("serialized", copy((Function<ArrayList<?>, Object> & Serializable) ArrayList::toString)
                .apply(new ArrayList<>()));
    }

    interface Callable { Object call(String name) throws Exception; }

    static void text(String label, Supplier<String> concatenation) {
        hot(label, 3000, () -> {
            String text = concatenation.get();
            return Arrays.toString(text.chars().toArray()) + text.equals(new String(text.toCharArray()));
        });
    }

    static void concatenations(All v, String none, String greek) {
        text("every type", () -> "" + v.z + v.b + v.c + v.s + v.i + v.j + v.f + v.d + v.text + v.any + none);
        text("with text", () -> "<" + v.j + "\u00ff\0" + v.d + ", " + v.z + ">");
        text("wide prefix", () -> "\u0100" + v.i + v.text);
        text("wide suffix", () -> v.i + "\ud83d\ude00");
        text("wide argument", () -> "a" + greek + v.i + "b");
        text("wide character", () -> v.text + greek.charAt(0));
        text("tags in the text", () -> "\1" + v.i + "\2");
        text("alone", () -> ("" + v.b).concat("" + v.f).concat("" + none).concat(v.c + ""));
        text("two", () -> (v.text + none).concat("a" + v.any).concat(greek + "b"));
        text("null from toString", () -> new Nameless() + "," + new Nameless());
        show("always a new string", (v.text + "") != v.text);
    }

    static void records(All v) {
        hot("text", () -> v + " " + new Empty() + new Pair(new Nameless(), null));
        hot("hash", () -> v.hashCode() + " " + new Empty().hashCode());
        hot("equal", () -> List.of(v.equals(v), v.equals(null), v.equals("other"), new Empty().equals(new Empty())));
        for (int k = 0; k <= 10; k++) {
            show("differs in " + k, v.equals(new All(v.z ^ k == 0, k == 1 ? 0 : v.b, k == 2 ? 0 : v.c,
                    k == 3 ? 0 : v.s, k == 4 ? 0 : v.i, k == 5 ? 0 : v.j, k == 6 ? 0 : v.f, k == 7 ? 0 : v.d,
                    k == 8 ? null : new String(v.text), k == 9 ? "" : v.any)));
        }
        Pair loud = new Pair(new Loud("left"), new Loud("right"));
        show("order", loud.toString(), loud.hashCode(), loud.equals(new Pair(1, 2)));
    }

    public static void main(String[] args) throws Exception {
        All all = new All(true, (byte) -1, '\u00e9', (short) -300, Integer.MIN_VALUE, Long.MIN_VALUE, Float.NaN, -0.0,
                "text", null);
        lambdas(1L << 40, 0.5, 'x', "text");
        concatenations(all, null, "\u03b1\u03b2");
        records(all);
    }
}
