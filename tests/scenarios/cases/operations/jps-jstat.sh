# jps finds the process and its arguments, and jstat follows its heap, collections and classes, all without attaching.
. "${FILES%/*}/support/service.sh"
write_filler
compile_service "$FILES/Watched.java" Filler.java
start -Dcolour=green Watched one two
tool jps -lm
grep "^$PID " answer | cut -d' ' -f2- | grep . || exit 1
tool jps -v
claim "jps -v shows the options" grep -q "^$PID .*-Xmx64m.* -Dcolour=green" answer

# usage: total OPTION COLUMN-PATTERN   Sets TOTAL to the sum of those columns of jstat.
total() {
  tool jstat "$1" "$PID"
  TOTAL=$(awk -v wanted="^($2)\$" 'NR == 1 { split($0, names) }
    NR == 2 { for (i = 1; i <= NF; i++) if (names[i] ~ wanted) sum += $i; print int(sum) }' answer)
}

# usage: rises COMMAND OPTION COLUMN-PATTERN AT-LEAST
rises() {
  total "$2" "$3"
  local before=$TOTAL
  tell "$1"
  total "$2" "$3"
  ((TOTAL - before >= $4))
}

tell collect
claim "the heap's use rises with what is kept" rises keep -gc 'S0U|S1U|EU|OU' 15000
claim "collections are counted" rises collect -gcutil 'YGC|FGC|CGC' 1
claim "classes are counted" rises load -class Loaded 13
total -gc 'S0C|S1C|EC|OC'
claim "the capacity lies between that use and -Xmx" test "$TOTAL" -ge 15000 -a "$TOTAL" -le 65536
data=/tmp/hsperfdata_$(id -un)/$PID
claim "the counters' file is private" test "$(stat -c %a "$data")" = 600
finish
claim "it is gone afterwards" test ! -e "$data"

start -XX:+PerfDisableSharedMem Watched
claim "-XX:+PerfDisableSharedMem makes none" test ! -e "${data%/*}/$PID"
finish
