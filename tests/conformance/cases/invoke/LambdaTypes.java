// Lambda sites with random types, most of which no compiler would emit: which of them link, and
// how the ones that do convert their argument and result.
import static java.lang.invoke.MethodType.methodType;
import static support.Check.*;

import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import support.Gen;
import support.Loader;

public class LambdaTypes {
    static final Handle METAFACTORY = new Handle(Gen.H_INVOKESTATIC, "java/lang/invoke/LambdaMetafactory",
            "metafactory", methodType(CallSite.class, MethodHandles.Lookup.class, String.class, MethodType.class,
                    MethodType.class, MethodHandle.class, MethodType.class).toMethodDescriptorString(), false);
    static final Map<Class<?>, Object> SAMPLES = new LinkedHashMap<>();
    static final Random RANDOM = new Random(17);

    static {
        for (Object box : List.of(true, (byte) -2, 'c', -4, 5L << 40, 6.5f, 7.5)) {
            SAMPLES.put(box.getClass(), box);
            SAMPLES.put(methodType(box.getClass()).unwrap().returnType(), box);
        }
        SAMPLES.put(String.class, "text");
        SAMPLES.put(Number.class, 8.5);
        SAMPLES.put(Comparable.class, 'd');
        SAMPLES.put(Object.class, 9);
    }

    static final List<Class<?>> TYPES = new ArrayList<>(SAMPLES.keySet());

    /** The same type, its box or primitive, Object, or any. */
    static Class<?> near(Class<?> type) {
        MethodType holder = methodType(type);
        return switch (RANDOM.nextInt(8)) {
            case 0 -> type == void.class ? type : (type.isPrimitive() ? holder.wrap() : holder.unwrap()).returnType();
            case 1 -> Object.class;
            case 2, 3 -> any();
            default -> type;
        };
    }

    static Class<?> any() {
        return TYPES.get(RANDOM.nextInt(TYPES.size()));
    }

    static MethodType near(MethodType type) {
        return methodType(RANDOM.nextInt(20) == 0 ? void.class : near(type.returnType()), near(type.parameterType(0)));
    }

    /** Code for an implementation that prints its argument and returns a sample. */
    static void implement(MethodVisitor method, MethodType type) {
        method.visitFieldInsn(Gen.GETSTATIC, "LambdaTypes", "body", "Ljava/lang/invoke/MethodHandle;");
        method.visitVarInsn(Type.getType(type.parameterType(0)).getOpcode(Gen.ILOAD), 0);
        method.visitMethodInsn(Gen.INVOKEVIRTUAL, "java/lang/invoke/MethodHandle", "invoke",
                type.toMethodDescriptorString(), false);
        method.visitInsn(Type.getType(type.returnType()).getOpcode(Gen.IRETURN));
        method.visitMaxs(3, 2);
    }

    public static MethodHandle body;

    static Object receive(Object result, Object argument) {
        show("  received", argument.getClass(), argument);
        return result;
    }

    static Object linkAndCall(MethodType erased, MethodType enforced, MethodType actual) throws Throwable {
        String descriptor = actual.toMethodDescriptorString();
        Gen face = Gen.iface("Face").with(writer -> writer.visitMethod(Gen.ACC_PUBLIC | Gen.ACC_ABSTRACT, "call",
                erased.toMethodDescriptorString(), null, null));
        Object lambda = new Loader(face, Gen.type("User").with(writer -> {
            implement(writer.visitMethod(Gen.ACC_PRIVATE | Gen.ACC_STATIC, "body", descriptor, null, null), actual);
            MethodVisitor entry =
                    writer.visitMethod(Gen.ACC_PUBLIC | Gen.ACC_STATIC, "entry", "()Ljava/lang/Object;", null, null);
            entry.visitInvokeDynamicInsn("call", "()LFace;", METAFACTORY,
                    Type.getMethodType(erased.toMethodDescriptorString()),
                    new Handle(Gen.H_INVOKESTATIC, "User", "body", descriptor, false),
                    Type.getMethodType(enforced.toMethodDescriptorString()));
            entry.visitInsn(Gen.ARETURN);
            entry.visitMaxs(1, 0);
        })).call("User");
        Object result = lambda.getClass().getInterfaces()[0].getMethods()[0]
                .invoke(lambda, SAMPLES.get(enforced.parameterType(0)));
        return result == null ? null : result.getClass().getName().concat(" ").concat(result.toString());
    }

    public static void main(String[] args) throws Throwable {
        MethodHandle receive = MethodHandles.lookup()
                .findStatic(LambdaTypes.class, "receive", methodType(Object.class, Object.class, Object.class));
        for (int i = 0; i < 600; i++) {
            MethodType enforced = methodType(RANDOM.nextInt(10) == 0 ? void.class : any(), any());
            MethodType erased = RANDOM.nextBoolean() ? enforced.erase() : near(enforced);
            MethodType actual = near(enforced);
            body = receive.bindTo(SAMPLES.get(actual.returnType()));
            attempt(List.of(erased, enforced, actual).toString(), () -> linkAndCall(erased, enforced, actual));
        }
    }
}
