# Steps a virtual thread over calls that unmount it, and stops one whose frames were in the heap.
# @jdk 21 25
. "${FILES%/*}/support/debuggee.sh"
debuggee y
debug
finish
