import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;

/**
 * A debugger. It attaches to the port that it is given, breaks at each line of Races but those of
 * churn, and there steps once and has the thread call a method. It prints how often it stopped.
 */
public class Stepper {
    public static void main(String[] args) throws Exception {
        AttachingConnector connector = Bootstrap.virtualMachineManager().attachingConnectors()
                .stream().filter(it -> it.name().endsWith("SocketAttach")).findAny().get();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("hostname").setValue("127.0.0.1");
        arguments.get("port").setValue(args[0]);
        VirtualMachine vm = connector.attach(arguments);
        EventRequestManager requests = vm.eventRequestManager();
        ClassPrepareRequest prepare = requests.createClassPrepareRequest();
        prepare.addClassFilter("Races");
        prepare.enable();
        int stops = 0;
        try {
            for (EventSet events; ; events.resume()) {
                for (Event event : events = vm.eventQueue().remove()) {
                    if (event instanceof ClassPrepareEvent prepared) {
                        setBreakpoints(requests, prepared.referenceType());
                    } else if (event instanceof BreakpointEvent hit) {
                        stops++;
                        evaluateAndStep(requests, hit);
                    }
                }
            }
        } catch (VMDisconnectedException e) {
            System.out.println(stops);
        }
    }

    static void setBreakpoints(EventRequestManager requests, ReferenceType type) throws Exception {
        for (Location line : type.allLineLocations()) {
            if (line.method().name().equals("churn")) continue;
            BreakpointRequest request = requests.createBreakpointRequest(line);
            request.setSuspendPolicy(line.lineNumber() % 2 == 0 ? EventRequest.SUSPEND_ALL
                                                                : EventRequest.SUSPEND_EVENT_THREAD);
            request.enable();
        }
    }

    static void evaluateAndStep(EventRequestManager requests, BreakpointEvent hit) throws Exception {
        requests.deleteEventRequests(new ArrayList<>(requests.stepRequests()));
        ClassType type = (ClassType) hit.location().declaringType();
        type.invokeMethod(hit.thread(), type.methodsByName("churn").get(0), List.of(),
                ClassType.INVOKE_SINGLE_THREADED);
        StepRequest step = requests.createStepRequest(hit.thread(), StepRequest.STEP_LINE,
                StepRequest.STEP_INTO);
        step.addCountFilter(1);
        step.enable();
    }
}
