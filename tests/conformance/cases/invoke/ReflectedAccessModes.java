// Reflection reaches only the declarations of a VarHandle's access modes, which must refuse.
// @jdk 25
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.InvocationTargetException;
import support.Check;

public class ReflectedAccessModes {
    public static void main(String[] args) throws ReflectiveOperationException {
        VarHandle handle = MethodHandles.arrayElementVarHandle(int[].class);
        for (VarHandle.AccessMode mode : VarHandle.AccessMode.values()) {
            try {
                VarHandle.class.getMethod(mode.methodName(), Object[].class).invoke(handle, (Object) new Object[0]);
            } catch (InvocationTargetException e) {
                Check.show(mode.name(), e.getCause());
            }
        }
    }
}
