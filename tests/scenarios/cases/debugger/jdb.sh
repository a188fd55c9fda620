# jdb attaches, stops, steps, shows and sets variables, and evaluates a call.
. "${FILES%/*}/support/debuggee.sh"
debuggee y
mkfifo to-jdb from-jdb
jdb -J-XX:TieredStopAtLevel=1 -attach "127.0.0.1:$PORT" <to-jdb >from-jdb &
exec 5>to-jdb 6<from-jdb

# Reads jdb's output into ANSWER, up to the first prompt after the argument.
listen() {
  local char
  ANSWER=
  until [[ $ANSWER == *"$1"*'main[1] ' ]]; do
    IFS= read -r -N 1 -t 60 char <&6 || exit 1
    ANSWER+=$char
  done
}

# usage: ask COMMAND WORD   Prints the lines of the answer that hold WORD.
ask() {
  echo "> $1"
  echo "$1" >&5
  listen "$2"
  grep -F -- "$2" <<<"$ANSWER" | sed 's/main\[1\] //g; s/^> //; s/.*"thread=/"thread=/'
}

listen 'VM Started'
ask 'stop in Program.area' 'breakpoint'
ask 'cont' 'line='
ask 'where' '.java:'
ask 'locals' ' = '
ask 'set height = 10' ' = '
ask 'next' 'line='
ask 'print result + 1' ' = '
ask 'print Program.twice(result)' ' = '
ask 'print this.name.toUpperCase()' ' = '
ask 'dump this' ': '
ask 'step' 'line='
ask 'step up' 'line='
echo cont >&5
finish
