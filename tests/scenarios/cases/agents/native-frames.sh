# A JVMTI agent in C reads and sets the locals of hot frames, steps, pops frames and forces returns.
. "${FILES%/*}/support/agent.sh"
native_agent "$FILES/frames.c" libframes.so
compile -g -d classes "$FILES/Frames.java"
vm -Xmx64m "-agentpath:$PWD/libframes.so" -cp classes Frames
