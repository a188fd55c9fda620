# The management agent serves a console on another JVM, which must give a password.
. "${FILES%/*}/support/service.sh"
compile_service "$FILES"/*.java
port=$(client FreePort) || exit 2
echo 'admin sesame' >passwords
echo 'admin readwrite' >access
chmod 600 passwords
jmx=-Dcom.sun.management.jmxremote
start "$jmx.host=127.0.0.1" "$jmx.port=$port" "$jmx.rmi.port=$port" "$jmx.ssl=false" "$jmx.password.file=passwords" \
  "$jmx.access.file=access" -Djava.rmi.server.hostname=127.0.0.1 Managed
tell "is it listening on $port" >listening
grep -qx 'program: true' listening || exit 1
client Console "$port" "$PID"
finish
