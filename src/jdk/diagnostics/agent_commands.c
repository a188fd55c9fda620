/* The diagnostic commands that start and stop agents. */
#include "jdk/diagnostics/agent_commands.h"

#include "jdk/diagnostics/command.h"
#include "jdk/entry.h"
#include "jdk/jvmti/agents.h"
#include "runtime/class_events.h"
#include "runtime/exception.h"
#include "runtime/objects/named_calls.h"
#include "runtime/thread_events.h"

#define MANAGEMENT_AGENT "jdk/internal/agent/Agent"

/* ---- JVMTI ---- */

static void load_agent(CommandCall *call) {
  const char *library = command_value(call, "library path");
  const char *options = command_value(call, "agent option");
  const char *suffix = strrchr(library, '.');
  if (!suffix || strcmp(suffix, ".jar") != 0) {
    agents_attach(call->thread, library, true, options, call->out);
    return;
  }
  char *jar = checked_format("%s%s%s", library, options ? "=" : "", options ?: "");
  agents_attach(call->thread, "instrument", false, jar, call->out);
  free(jar);
}

static void request_dump(CommandCall *call) { agents_post_dump_request(call->thread); }

/* What the JDK's debugging agent exports for its option onjcmd. It returns NULL, or what is wrong.
 */
typedef const char *JNICALL StartDebugging(JNIEnv *env, jobject java_thread, const char **transport,
                                           const char **address, jboolean *is_first);

static void start_debugging(CommandCall *call) {
  Thread *thread = call->thread;
  StartDebugging *start =
      (StartDebugging *)agents_find_symbol("debugInit_startDebuggingViaCommand");
  const char *problem = "Could not find jdwp agent.", *transport = NULL, *address = NULL;
  jboolean is_first = JNI_FALSE;
  if (start) {
    LocalHandles handles = handle_begin_call(thread);
    jobject java_thread = to_jni(thread, thread->java_thread);
    VmSegment segment;
    thread_begin_safe(thread, &segment);
    problem = start(thread_env(thread), java_thread, &transport, &address, &is_first);
    thread_end_safe(thread, &segment);
    handle_end_call(thread, handles);
  }
  if (problem) {
    fprintf(call->out, "Debugging has not been started: %s\n", problem);
    return;
  }
  fprintf(call->out, "Debugging %s.\nTransport : %s\nAddress : %s\n",
          is_first ? "has been started" : "is already active", transport ?: "#unknown",
          address ?: "#unknown");
}

/* ---- The management agent ---- */

static Value call_agent(Thread *thread, const char *method, const char *descriptor,
                        Object *argument) {
  named_load_module(thread, "jdk.management.agent");
  return named_call_static(thread, MANAGEMENT_AGENT, method, descriptor, argument);
}

bool agent_commands_start_management(Thread *thread) {
  call_agent(thread, "startAgent", "()V", NULL);
  return !exception_pending(thread);
}

/* The agent takes its options as a list of properties with commas between them. */
static void start_remote(CommandCall *call) {
  Arena arena = {0};
  const char *list = "";
  for (uint32_t i = 0; i < call->command->parameters.count; i++) {
    if (!call->values[i]) continue;
    list = arena_format(&arena, "%s%scom.sun.management.%s=%s", list, *list ? "," : "",
                        call->command->parameters.items[i].name, call->values[i]);
  }
  call_agent(call->thread, "startRemoteManagementAgent", "(Ljava/lang/String;)V",
             named_string(call->thread, list));
  arena_free(&arena);
}

static void start_local(CommandCall *call) {
  call_agent(call->thread, "startLocalManagementAgent", "()V", NULL);
}

static void stop_remote(CommandCall *call) {
  call_agent(call->thread, "stopRemoteManagementAgent", "()V", NULL);
}

static void print_status(CommandCall *call) {
  Value status = call_agent(call->thread, "getManagementAgentStatus", "()Ljava/lang/String;", NULL);
  command_print_object(call->out, status.object);
  fputc('\n', call->out);
}

static void add_management_options(void) {
  static const char names[][32] = {"config.file",
                                   "jmxremote.host",
                                   "jmxremote.port",
                                   "jmxremote.local.port",
                                   "jmxremote.rmi.port",
                                   "jmxremote.ssl",
                                   "jmxremote.registry.ssl",
                                   "jmxremote.authenticate",
                                   "jmxremote.password.file",
                                   "jmxremote.login.config",
                                   "jmxremote.access.file",
                                   "jmxremote.ssl.config.file",
                                   "jmxremote.autodiscovery",
                                   "jdp.port",
                                   "jdp.address",
                                   "jdp.source_addr",
                                   "jdp.ttl",
                                   "jdp.pause",
                                   "jdp.name"};
  static const char description[] = "Sets the property of that name under com.sun.management";
  for (size_t i = 0; i < COUNT_OF(names); i++)
    command_add_parameter(PARAMETER_OPTION, names[i], description);
  command_add_parameter(PARAMETER_OPTION, "jmxremote.ssl.enabled.cipher.suites", description);
  command_add_parameter(PARAMETER_OPTION, "jmxremote.ssl.enabled.protocols", description);
  command_add_parameter(PARAMETER_OPTION, "jmxremote.ssl.need.client.auth", description);
}

void commands_define_for_agents(void) {
  command_define("JVMTI.agent_load", load_agent, IMPACT_LOW, ACCESS_CONTROL,
                 "Load an agent: a native library, or a jar.");
  command_add_parameter(PARAMETER_MANDATORY, "library path", "The agent's absolute path");
  command_add_parameter(PARAMETER_OPTIONAL, "agent option", "What the agent is given");
  command_define("JVMTI.data_dump", request_dump, IMPACT_HIGH, ACCESS_MONITOR,
                 "Ask the agents to dump their data.");
  if (jdk_is(UNTIL_21))
    command_define("VM.start_java_debugging", start_debugging, IMPACT_HIGH, ACCESS_CONTROL,
                   "Start the debugging agent that was loaded with onjcmd=y.");
  command_define("ManagementAgent.start", start_remote, IMPACT_LOW, ACCESS_ATTACH_ONLY,
                 "Start the agent for remote JMX.");
  add_management_options();
  command_define("ManagementAgent.start_local", start_local, IMPACT_LOW, ACCESS_ATTACH_ONLY,
                 "Start the agent for JMX on this machine.");
  command_define("ManagementAgent.stop", stop_remote, IMPACT_LOW, ACCESS_ATTACH_ONLY,
                 "Stop the agent for remote JMX.");
  command_define("ManagementAgent.status", print_status, IMPACT_LOW, ACCESS_ATTACH_ONLY,
                 "Print the state of the agent for JMX.");
}
