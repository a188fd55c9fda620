# -Xlog as servers' launch scripts write it: files, decorations, rotation, and the forms that ask for silence.
. "${FILES%/*}/support/service.sh"
compile -d classes "$FILES/Collect.java"
run() { vm -Xmx32m "$@" -cp classes Collect; }
count() { grep -cE "$@"; }

echo "-- a file with chosen decorations"
mkdir logs
run '-Xlog:gc:file=logs/gc-%p.log:utctime,uptime,pid,level,tags'
find logs -type f | sed 's/[0-9][0-9]*/N/' | grep . || exit 1
file=$(echo logs/*)
decorations="^\[[0-9-]{10}T[0-9:]{8}\.[0-9]{3}\+0000\]\[[0-9]+\.[0-9]{3}s\]\[${file//[^0-9]/}\]\[info *\]\[gc *\] "
echo "undecorated lines: $(count -v "$decorations" "$file")"
claim "each collection has a number, sizes and a time" \
  test "$(count ' GC\([0-9]+\) .* [0-9]+M->[0-9]+M\([0-9]+M\) [0-9.]+ms$' "$file")" -ge 3

echo "-- rotation"
mkdir rotated
run -Duntil=rotated/gc.log.2 '-Xlog:gc*,safepoint:file=rotated/gc.log:time,tags:filecount=3,filesize=4K'
ls rotated
echo "far too large: $(find rotated -type f -size +16k | wc -l)"

echo "-- a restart keeps the last log"
mkdir kept
run -Xlog:gc:kept/gc.log
run -Xlog:gc:kept/gc.log
ls kept

echo "-- the old spelling"
run -Xloggc:old.log | grep -v '^\['
claim "old.log has collections" grep -q 'GC(' old.log

echo "-- nothing on standard output"
run -Xlog:disable
run -Xlog:gc -Xlog:disable -Xlog:all=warning:stderr:uptime,level,tags
run -Xlog:all=off -Xlog:jni+resolve=off -Xlog:os+container=error -Xlog:async
run -Xlog:gc:stderr:none 2>errors
claim "standard error has bare lines" grep -q '^GC(' errors

echo "-- mistakes fail the launch"
for option in -Xlog:gc=loud -Xlog:gc:file=no/such/folder/gc.log; do
  run "$option" >log
  echo "$option: status $?"
done
