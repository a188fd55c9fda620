// The verifier lets any object pass for an interface, so invokespecial in one tests its receiver.
import static support.Check.*;
import static support.Gen.*;

import java.util.function.Function;
import support.Gen;
import support.Loader;

public class SpecialReceivers {
    static final String M = "m()Ljava/lang/Object;";
    static final String CALL = "call(LJ;)Ljava/lang/Object;";

    static String describeCall(Function<Object, Object> caller, Object receiver) {
        try {
            return String.valueOf(caller.apply(receiver));
        } catch (IllegalAccessError refusal) {
            return refusal.toString();
        } catch (RuntimeException | LinkageError other) {
            return describe(other);
        }
    }

    @SuppressWarnings("unchecked")
    static void check(String label, String target) throws Exception {
        Gen parent = iface("I").method(ACC_PUBLIC, M, "ldc 'inherited', areturn");
        Gen child = iface("J", "I")
                .method(ACC_PRIVATE, "own()Ljava/lang/Object;", "ldc 'private', areturn")
                .method(ACC_PUBLIC | ACC_STATIC, CALL, "aload 0, invokespecial " + target + ", areturn");
        Gen caller = subtype("Caller", "java/lang/Object", "java/util/function/Function").constructor()
                .method(ACC_PUBLIC, "apply(Ljava/lang/Object;)Ljava/lang/Object;",
                        "aload 1, invokestatic interface J." + CALL + ", areturn");
        Loader loader = new Loader(parent, child, caller, subtype("Right", "java/lang/Object", "J").constructor(),
                subtype("Wrong", "java/lang/Object", "I").constructor());
        Function<Object, Object> function = (Function<Object, Object>) loader.create("Caller");
        Object right = loader.create("Right");
        Object wrong = loader.create("Wrong");
        show(label + ", cold", describeCall(function, wrong));
        hot(label, () -> describeCall(function, right));
        show(label + ", only the parent", describeCall(function, wrong));
        show(label + ", unrelated", describeCall(function, "text"));
        if (!target.contains("missing")) {
            show(label + ", null", describeCall(function, null));
        }
    }

    public static void main(String[] args) throws Exception {
        check("a private method", "interface J.own()Ljava/lang/Object;");
        check("a parent's default", "interface I." + M);
        check("a method of Object", "java/lang/Object.getClass()Ljava/lang/Class;");
        check("a missing method", "interface J.missing()Ljava/lang/Object;");
    }
}
