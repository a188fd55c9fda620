import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;

public class Program {
  public static class Plugin implements Runnable {
    public void run() {
      System.out.println("the plugin runs"); // @plugin
    }
  }

  static volatile boolean isUnloaded;

  static void runPlugin() throws Exception {
    try (var loader = new URLClassLoader(new URL[] {new File("classes").toURI().toURL()}, null)) {
      Runnable plugin = (Runnable) loader.loadClass("Program$Plugin").getConstructor().newInstance();
      plugin.run(); // @loaded
    }
  }

  public static void main(String[] args) throws Exception {
    Thread thread = new Thread(() -> {
      try {
        runPlugin();
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    }, "plugin's");
    thread.start();
    thread.join();
    while (!isUnloaded) {
      System.gc();
      Thread.sleep(20);
    }
  }
}
