# What memory meters and class browsers ask of Instrumentation.
. "${FILES%/*}/support/agent.sh"
compile_with_hook "$FILES/Queries.java"
mkdir plugin && mv classes/Plugin.class plugin
vm -javaagent:hook.jar -cp classes Queries
