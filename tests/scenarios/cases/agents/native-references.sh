# A JVMTI agent in C sees each kind of reference in both versions of the heap walk, and the events
# of collections, of the VM's allocations and of a full heap.
. "${FILES%/*}/support/agent.sh"
native_agent "$FILES/references.c" libreferences.so
compile -d classes "$FILES/References.java"
vm -Xmx32m "-agentpath:$PWD/libreferences.so" -cp classes References |
  grep -v "\[jvmti\]" | LC_ALL=C sort # the stock JVM logs the exhaustion
