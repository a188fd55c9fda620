// How the VM links handles: constants of every reference kind and their errors, the kinds that
// members resolve to, polymorphic calls that must be refused, and calls with the most arguments.
// The second launch has the JDK assert that the VM's answers are consistent.
// @launch -cp {cp} HandleLinkage
// @launch -esa -cp {cp} HandleLinkage
import static java.lang.invoke.MethodType.methodType;
import static support.Check.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import support.Gen;
import support.Loader;

public class HandleLinkage {
    static final String HANDLE = "java/lang/invoke/MethodHandle";
    static final String RESULT = "()Ljava/lang/Object;";
    static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

    public static int shared;
    public long own;

    public interface Named {
        default String name() { return "default"; }

        private String secret() { return "private"; }
    }

    public static final class Plain implements Named {}

    private static void closed() {}

    static void run(String label, Consumer<MethodVisitor> body) {
        Loader loader = new Loader(Gen.type("User").with(writer -> {
            MethodVisitor method = writer.visitMethod(Gen.ACC_PUBLIC | Gen.ACC_STATIC, "entry", RESULT, null, null);
            body.accept(method);
            method.visitInsn(Gen.ARETURN);
            method.visitMaxs(2, 0);
        }));
        hot(label, 2, () -> loader.call("User"));
    }

    static void constant(int kind, String owner, String name, String descriptor, boolean isInterface) {
        run("ldc " + kind + " " + owner + "." + name,
                method -> method.visitLdcInsn(new Handle(kind, owner, name, descriptor, isInterface)));
    }

    static void constants() {
        constant(Gen.H_INVOKESTATIC, "HandleLinkage", "missing", "(LAlsoMissing;)V", false);
        constant(Gen.H_GETSTATIC, "HandleLinkage", "missing", "LAlsoMissing;", false);
        constant(Gen.H_GETFIELD, "HandleLinkage", "own", "J", false);
        constant(Gen.H_PUTFIELD, "HandleLinkage", "own", "J", false);
        constant(Gen.H_GETSTATIC, "HandleLinkage", "shared", "I", false);
        constant(Gen.H_PUTSTATIC, "HandleLinkage", "shared", "I", false);
        constant(Gen.H_GETSTATIC, "HandleLinkage", "own", "J", false);
        constant(Gen.H_GETFIELD, "HandleLinkage", "gone", "J", false);
        constant(Gen.H_PUTSTATIC, "java/lang/Integer", "MAX_VALUE", "I", false);
        constant(Gen.H_INVOKESTATIC, "HandleLinkage", "closed", "()V", false);
        constant(Gen.H_INVOKESTATIC, "HandleLinkage", "gone", "()V", false);
        constant(Gen.H_INVOKESTATIC, "Gone", "gone", "()V", false);
        constant(Gen.H_INVOKESTATIC, "java/util/List", "of", "()Ljava/util/List;", true);
        constant(Gen.H_INVOKESTATIC, "java/util/List", "of", "()Ljava/util/List;", false);
        constant(Gen.H_INVOKESTATIC, "java/lang/Object", "hashCode", "()I", false);
        constant(Gen.H_INVOKESPECIAL, "java/lang/Object", "hashCode", "()I", false);
        constant(Gen.H_INVOKEINTERFACE, "java/lang/Runnable", "hashCode", "()I", true);
        constant(Gen.H_INVOKEVIRTUAL, "[I", "clone", RESULT, false);
        constant(Gen.H_INVOKEVIRTUAL, HANDLE, "invokeExact", "(J)I", false);
        constant(Gen.H_INVOKEVIRTUAL, "java/lang/invoke/VarHandle", "get", "(J)I", false);
        constant(Gen.H_NEWINVOKESPECIAL, "java/util/ArrayList", "<init>", "(I)V", false);
        constant(Gen.H_NEWINVOKESPECIAL, "java/util/ArrayList", "<init>", "(J)V", false);
        for (String type : List.of("([[JLjava/lang/String;)V", "(LGone;)V", "()[Ljava/lang/AbstractStringBuilder;")) {
            run("ldc " + type, method -> method.visitLdcInsn(Type.getMethodType(type)));
        }
    }

    static void call(int opcode, String name) {
        run("call " + opcode + " " + name, method -> {
            method.visitLdcInsn(new Handle(Gen.H_INVOKESTATIC, "java/util/List", "of", "()Ljava/util/List;", true));
            method.visitMethodInsn(opcode, HANDLE, name, RESULT, false);
        });
    }

    static void reveal(Class<?> owner, String name, MethodType type, Object receiver) {
        attempt(owner.getSimpleName() + "." + name, () -> {
            MethodHandle handle = LOOKUP.findVirtual(owner, name, type);
            return LOOKUP.revealDirect(handle) + " " + handle.invoke(receiver);
        });
    }

    static Object manyArguments(Class<?> element, Object value, int count) throws Throwable {
        Class<?> array = element.arrayType();
        MethodHandle text = LOOKUP.findStatic(Arrays.class, "toString", methodType(String.class, array));
        return text.asCollector(array, count).invokeWithArguments(Collections.nCopies(count, value)).hashCode();
    }

    public static void main(String[] args) {
        constants();
        for (String name : List.of("invoke", "invokeExact", "invokeBasic", "linkToStatic")) {
            call(Gen.INVOKEVIRTUAL, name);
        }
        call(Gen.INVOKESTATIC, "invokeBasic");
        call(Gen.INVOKESTATIC, "linkToStatic");
        reveal(Named.class, "name", methodType(String.class), new Plain());
        reveal(Named.class, "secret", methodType(String.class), new Plain());
        reveal(Plain.class, "name", methodType(String.class), new Plain());
        reveal(Iterable.class, "toString", methodType(String.class), new ArrayList<>());
        reveal(Iterable.class, "getClass", methodType(Class.class), new ArrayList<>());
        attempt("unreflected", () -> LOOKUP.unreflect(Named.class.getMethod("name")).invoke(new Plain()));
        attempt("unreflected setter", () -> LOOKUP.revealDirect(
                LOOKUP.unreflectSetter(HandleLinkage.class.getField("shared"))));
        attempt("invoked reflectively", () -> MethodHandle.class.getMethod("invoke", Object[].class)
                .invoke(MethodHandles.zero(int.class), (Object) null));
        attempt("most references", () -> manyArguments(Object.class, "x", 253));
        attempt("most doubles", () -> manyArguments(double.class, 0.5, 126));
    }
}
