# A debugger joins a program that is already hot, stops in an inlined method, leaves, and comes back.
. "${FILES%/*}/support/debuggee.sh"
debuggee n
await hot
debug look
await 'Listening for transport'
PORT=${LINE##* }
debug change
finish
