# A JVMTI agent in C follows the VM's life, class loading, calls and exceptions, and takes stack traces.
. "${FILES%/*}/support/agent.sh"
native_agent "$FILES/events.c" libevents.so
compile -g -d classes "$FILES/Traced.java"
vm "-agentpath:$PWD/libevents.so=by-path" -cp classes Traced || exit 1
LD_LIBRARY_PATH=$PWD vm -agentlib:events=by-name -cp classes Traced | sed -n '1p;$p'
vm "-agentpath:$PWD/libevents.so=refuse" -cp classes Traced >log || echo "a refusal fails the launch"
grep -c result log
echo end
