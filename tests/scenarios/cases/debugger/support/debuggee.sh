# Runs the class Program on the VM under test, and a debugger for it on the stock java.
SUPPORT=${FILES%/*}/support
compile -g -d classes "$SUPPORT/Debugger.java" "$FILES"/*.java

# usage: debuggee y|n [VM-OPTION]...   With y it waits for a debugger. Sets PID and PORT.
debuggee() {
  mkfifo to-vm from-vm
  "${VM[@]}" -Xmx64m "-agentlib:jdwp=transport=dt_socket,server=y,suspend=$1,address=127.0.0.1:0" "${@:2}" \
    -cp classes Program <to-vm >from-vm &
  PID=$!
  exec 3>to-vm 4<from-vm
  rm to-vm from-vm
  await 'Listening for transport dt_socket at address: '
  PORT=${LINE##* }
}

# Reads the program's next line into LINE. It must begin with the argument.
await() { read -r -t 60 LINE <&4 && [[ $LINE == "$1"* ]] || exit 1; }

# Runs the class Script, a Debugger.
debug() { java -XX:TieredStopAtLevel=1 -Xmx64m -Dsource="$FILES/Program.java" -cp classes Script "$PORT" "$@" || exit 1; }

# Closes the program's input, then prints the rest of its output and its status.
finish() {
  exec 3>&-
  sed '/^Listening for transport/d; s/^/program: /' <&4
  wait "$PID"
  echo "status $?"
  settle
}
