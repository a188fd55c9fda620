# Field watchpoints and exception breakpoints, set after the code has become hot.
. "${FILES%/*}/support/debuggee.sh"
debuggee y
debug
finish
