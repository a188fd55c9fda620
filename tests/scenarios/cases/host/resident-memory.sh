# A heap full of 16 KB buffers takes little more memory than -Xmx, by which containers are sized.
cat >Main.java <<'END'
import java.nio.file.*;

public class Main {
  public static void main(String[] args) throws Exception {
    byte[][] buffers = new byte[(400 << 20) / 16384][];
    for (int i = 0; i < 3 * buffers.length; i++)
      java.util.Arrays.fill(buffers[i % buffers.length] = new byte[16384], (byte) 1);
    String status = Files.readString(Path.of("/proc/self/status"));
    long peakMb = Long.parseLong(status.replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1")) >> 10;
    System.err.println("peak: " + peakMb + " MB");
    System.out.println(buffers.length + " buffers, peak below 1.3 times -Xmx: " + (peakMb < 1.3 * 512));
  }
}
END
compile Main.java
vm -Xmx512m Main
