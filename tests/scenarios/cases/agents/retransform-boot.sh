# Hot methods of String and ArrayList are made to call a class that was added to the boot class path, then restored.
. "${FILES%/*}/support/agent.sh"
compile_with_hook -cp /usr/share/java/asm.jar "$FILES"/*.java
mkdir boot && mv classes/Probe.class boot
jar --create --file probe.jar -C boot .
vm -javaagent:hook.jar -cp classes:/usr/share/java/asm.jar Boot || exit 1
thrice -javaagent:hook.jar -cp classes:/usr/share/java/asm.jar Boot
