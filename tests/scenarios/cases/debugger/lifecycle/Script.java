import com.sun.jdi.*;
import com.sun.jdi.event.*;

public class Script extends Debugger {
  static String nextThread(String name) throws Exception {
    var request = requests.createThreadStartRequest();
    request.enable();
    ThreadReference started;
    do {
      started = resumeUntil(ThreadStartEvent.class).thread();
    } while (!started.name().equals(name));
    requests.deleteEventRequest(request);
    return started.name() + " starts with " + started.frameCount() + " frames";
  }

  public static void main(String[] args) throws Exception {
    attach(args[0]);
    start();
    say("found before it is thrown: " + type("java.lang.ArithmeticException").name());
    say(nextThread("plugin's"));
    runTo("Program", "loaded");
    runTo("Program$Plugin", "plugin");
    say(stack());
    var unloading = requests.createClassUnloadRequest();
    unloading.addClassFilter("Program$Plugin");
    say("unloaded " + once(unloading, ClassUnloadEvent.class).className());
    type("Program").setValue(type("Program").fieldByName("isUnloaded"), vm.mirrorOf(true));
    say(nextThread("DestroyJavaVM"));
    runToEnd();
  }
}
