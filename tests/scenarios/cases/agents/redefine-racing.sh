# Threads keep calling a class while two others retransform it: no call runs code older than the last change.
. "${FILES%/*}/support/agent.sh"
compile_with_hook "$FILES/Racing.java"
vm -Xmx64m -javaagent:hook.jar -cp classes Racing 60
