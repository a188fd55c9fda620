// Only the flag limits direct buffers, and not the property that carries it to the JDK.
// @launch -Dsun.nio.MaxDirectMemorySize=1024 -cp {cp} DirectMemoryProperty
// @launch -XX:MaxDirectMemorySize=1k -Dsun.nio.MaxDirectMemorySize=1000000 -cp {cp} DirectMemoryProperty
import static support.Check.*;

import java.nio.ByteBuffer;

public class DirectMemoryProperty {
    public static void main(String[] args) {
        attempt("4 KB", () -> ByteBuffer.allocateDirect(4096).capacity());
    }
}
