# Builds the agents of this area.
SUPPORT=${FILES%/*}/support

# usage: agent_jar JAR FOLDER MANIFEST-LINE...
agent_jar() {
  printf '%s\n' "${@:3}" >manifest.txt
  jar --create --file "$1" --manifest manifest.txt -C "$2" . || exit 2
}

# Compiles sources into classes/, and builds hook.jar: an agent that only fills Hook.instrumentation.
compile_with_hook() {
  compile -d classes "$SUPPORT/Hook.java" "$@"
  mkdir hook && mv classes/Hook.class hook
  agent_jar hook.jar hook 'Premain-Class: Hook' 'Can-Redefine-Classes: true' 'Can-Retransform-Classes: true'
}

# usage: native_agent SOURCE LIBRARY
native_agent() {
  gcc -shared -fPIC -Wall -I"$SUPPORT" -I"$JAVA_HOME/include" -I"$JAVA_HOME/include/linux" -o "$2" "$1" || exit 2
}
