/* The flags of agent_events.h. They are apart from JVMTI, so that a test can link the runtime
 * alone. */
#include "runtime/agent_events.h"

AgentEvents wanted_agent_events;
bool agents_watch_classes;
