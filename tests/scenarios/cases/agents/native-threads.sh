# A JVMTI agent in C describes, suspends and stops threads, and follows their use of monitors.
. "${FILES%/*}/support/agent.sh"
native_agent "$FILES/threads.c" libthreads.so
compile -g -d classes "$FILES/Threads.java"
vm -Xmx64m "-agentpath:$PWD/libthreads.so" -cp classes Threads
