# Heap dumps from jcmd and jmap, read by VisualVM's heap library.
. "${FILES%/*}/support/service.sh"
compile_service "$FILES"/*.java

start Orders
tool jcmd "$PID" GC.heap_dump "$PWD/jcmd.hprof"
client Inspect jcmd.hprof
tell drop
tool jmap "-dump:live,format=b,file=jmap.hprof" "$PID"
client Inspect jmap.hprof
claim "only its owner can read a dump" test "$(stat -c %a jmap.hprof)" = 600
echo precious >taken.hprof
jcmd "$PID" GC.heap_dump "$PWD/taken.hprof" >answer 2>&1
claim "an existing file is left alone" grep -qx precious taken.hprof
finish
