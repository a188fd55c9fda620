# A debugger sees a class unloaded that it had stopped in, threads start and end, and the VM's own exceptions.
. "${FILES%/*}/support/debuggee.sh"
debuggee y
debug
finish
