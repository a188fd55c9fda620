// The functions and the version that JNI has gained since JDK 17, with and without checks.
// @jdk 25
// @launch --enable-native-access=ALL-UNNAMED -Djava.library.path=. -cp {cp} LaterFunctions
// @launch --enable-native-access=ALL-UNNAMED -Djava.library.path=. -Xcheck:jni -cp {cp} LaterFunctions
public class LaterFunctions {
    static native int version();

    static native boolean isVirtual(Object thread);

    static native long utfLength(String text);

    public static void main(String[] args) {
        System.loadLibrary("LaterFunctions");
        System.out.println(Integer.toHexString(version()));
        System.out.println(isVirtual(Thread.ofVirtual().unstarted(() -> {})) + " " + isVirtual(Thread.currentThread())
                + " " + isVirtual(null));
        System.out.println(utfLength("") + " " + utfLength("a\0\u00e9\u20ac"));
    }
}
