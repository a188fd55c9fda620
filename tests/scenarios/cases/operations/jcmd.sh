# The everyday commands of jcmd, jmap and jinfo.
. "${FILES%/*}/support/service.sh"
compile_service "$FILES/Stock.java"
start -Dcolour=green -XX:+HeapDumpOnOutOfMemoryError Stock one two

tool jcmd "$PID" help
grep -xE 'GC.(run|class_histogram|heap_dump)|Thread.print|VM.(flags|system_properties|uptime|version|command_line)' answer | sort
tool jcmd "$PID" VM.system_properties
grep -E '^(colour|added)=' answer | sort
tool jcmd "$PID" VM.flags
grep -oE -e '-XX:(MaxHeapSize=[0-9]+|.HeapDumpOnOutOfMemoryError)' answer | sort
tool jcmd "$PID" VM.command_line
grep '^java_command:' answer
tool jcmd "$PID" VM.uptime
claim "an uptime" grep -qE '^[0-9]+\.[0-9]+ s$' answer
tool jinfo -flag MaxHeapSize "$PID"
cat answer

histogram() { awk '$4 ~ /Stock\$Item/ { print $2, $4, ($3 >= 8 * $2 ? "sized" : "too small") } $1 == "Total" { print $1 }' answer; }
tool jcmd "$PID" GC.class_histogram
histogram
tell drop
tool jcmd "$PID" GC.run
tell check
tool jmap -histo:live "$PID"
histogram

jcmd "$PID" No.such_command >answer 2>&1
claim "an unknown command is named as such" grep -qi 'unknown' answer
tell check
finish
