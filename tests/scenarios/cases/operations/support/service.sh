# Keeps a program running on the VM under test while the stock tools look at it.
SUPPORT=${FILES%/*}/support
HEAP_READER=/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar

compile_service() { compile -g -cp "$HEAP_READER" -d classes "$SUPPORT/Service.java" "$@"; }

# usage: start VM-ARGUMENT...   Sets PID, and waits until the program serves.
start() {
  mkfifo to-vm from-vm
  "${VM[@]}" -Xmx64m -cp classes "$@" <to-vm >from-vm &
  PID=$!
  exec 3>to-vm 4<from-vm
  rm to-vm from-vm
  await
}

# Prints the program's output up to its next prompt.
await() {
  local line
  while read -r -t 60 line <&4; do
    [[ $line == ready ]] && return
    echo "program: $line"
  done
  exit 1
}

tell() {
  echo "$1" >&3
  await
}

finish() {
  exec 3>&-
  sed 's/^/program: /' <&4
  wait "$PID"
  echo "status $?"
  settle
}

# usage: tool NAME ARGUMENT...   Leaves the output in the file "answer". A failure ends the scenario.
tool() {
  "$1" -J-XX:TieredStopAtLevel=1 -J-Xmx64m "-J-Dsun.tools.attach.attachTimeout=${PATIENCE_S}000" "${@:2}" >answer ||
    exit 1
}

# Runs a class on the stock java. A failure ends the scenario.
client() { java -XX:TieredStopAtLevel=1 -Xmx128m -cp "classes:$HEAP_READER" "$@" || exit 1; }

# usage: claim TEXT COMMAND...
claim() { if "${@:2}"; then echo "$1: yes"; else echo "$1: no"; fi; }
