# -XX:StartFlightRecording leaves a file with execution samples and the program's own events, which the JDK reads.
. "${FILES%/*}/support/service.sh"
compile -d classes "$FILES"/*.java
vm -Xmx64m -XX:StartFlightRecording=filename=run.jfr,settings=profile -Xlog:jfr+startup=off -cp classes Busy
test -s run.jfr || exit 1
client Samples run.jfr
tool jfr print --events shop.Sale --stack-depth 2 run.jfr
grep -vE 'startTime|duration|^$' answer | sed 's/ (javaThreadId.*//'
tool jfr summary run.jfr
awk '$1 == "shop.Sale" { print $1, $2 }' answer
