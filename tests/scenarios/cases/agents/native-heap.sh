# A JVMTI agent in C tags objects, walks the heap and samples allocation, as memory profilers do.
. "${FILES%/*}/support/agent.sh"
native_agent "$FILES/heap.c" libheap.so
compile -d classes "$FILES/Heap.java"
vm -Xmx64m "-agentpath:$PWD/libheap.so" -cp classes Heap
