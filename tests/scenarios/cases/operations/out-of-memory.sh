# The first OutOfMemoryError leaves a heap dump that shows the leak and the stack that holds it.
. "${FILES%/*}/support/service.sh"
compile_service "$FILES"/*.java
mkdir dumps
vm -Xmx24m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dumps -cp classes Leak >log
echo "status $?"
grep '^survived' log
find dumps -type f | sed 's/[0-9][0-9]*/N/' | grep . || exit 1
client Blame dumps/*.hprof

echo "-- to a named file, with a command, then exit"
vm -Xmx24m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=last.hprof '-XX:OnOutOfMemoryError=touch hook-ran' \
  -XX:+ExitOnOutOfMemoryError -cp classes Leak >log
echo "status $?, survived $(grep -c '^survived' log) times"
claim "the command ran" test -e hook-ran
client Blame last.hprof
