# A JVMTI agent in C follows virtual threads, and suspends them mounted, unmounted and all at once.
# @jdk 21 25
. "${FILES%/*}/support/agent.sh"
native_agent "$FILES/virtual.c" libvirtual.so
compile -d classes "$FILES/Virtual.java"
vm -Xmx64m -Djdk.virtualThreadScheduler.parallelism=4 "-agentpath:$PWD/libvirtual.so" -cp classes Virtual
