import com.sun.jdi.*;
import com.sun.jdi.request.StepRequest;

public class Script extends Debugger {
  public static void main(String[] args) throws Exception {
    attach(args[0]);
    start();
    runTo("Program", "work");
    say(thread.name() + " is virtual: " + thread.isVirtual());
    step(StepRequest.STEP_OVER);
    setLocal(0, "total", vm.mirrorOf(100));
    for (int depth : new int[] {StepRequest.STEP_OVER, StepRequest.STEP_INTO, StepRequest.STEP_OUT}) {
      step(depth);
      say(thread.name() + " at " + frame(0));
    }

    runTo("Program", "asleep");
    thread = (ThreadReference) type("Program").getValue(type("Program").fieldByName("sleeper"));
    say(thread.name() + " has status " + thread.status() + " at " + stack());
    int depth = 0;
    while (!thread.frame(depth).location().method().name().equals("count")) depth++;
    say(frame(depth));
    Value unused = local(depth, "unused");
    runTo("Program", "woken");
    say(thread.name() + " at " + frame(0) + ", the same array: " + unused.equals(local(0, "unused")));
    runToEnd();
  }
}
