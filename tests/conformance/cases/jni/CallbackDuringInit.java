// A static initializer waits for a native thread, which calls a static method of the same class.
import static support.Check.*;

public class CallbackDuringInit {
    static {
        System.loadLibrary("CallbackDuringInit");
        callBackFromThread();
    }

    static native void callBackFromThread();

    static void callback() {
        show("called back");
    }

    public static void main(String[] args) {
        show("initialized");
    }
}
