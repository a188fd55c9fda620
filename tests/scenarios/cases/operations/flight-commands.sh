# jcmd starts, dumps and stops a flight recording in a program that was started without one.
. "${FILES%/*}/support/service.sh"
compile_service "$FILES/Shop.java"
start -XX:FlightRecorderOptions:stackdepth=3 Shop
sales() {
  tool jfr print --events Sale --stack-depth 9 "$1"
  echo "$(grep -c '^Sale' answer) sales, $(grep -c 'line:' answer) frames"
}

tell unrecorded
tool jcmd "$PID" JFR.start name=shop
tell first
tool jcmd "$PID" JFR.dump name=shop "filename=$PWD/early.jfr"
tell second
tool jcmd "$PID" JFR.check
grep '^Recording' answer
tool jcmd "$PID" JFR.stop name=shop "filename=$PWD/late.jfr"
sales early.jfr
sales late.jfr
tool jcmd "$PID" JFR.stop name=shop
tail -n +2 answer
finish

vm -XX:StartFlightRecording=filename=no/such/folder/run.jfr -cp classes Shop </dev/null >log 2>&1
echo "an unwritable file: status $?"
