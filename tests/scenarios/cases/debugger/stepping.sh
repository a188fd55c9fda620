# Steps into, over and out; reads and sets locals of every type. The later rounds start with warm caches.
. "${FILES%/*}/support/debuggee.sh"
for _ in 1 2 3; do
  debuggee y
  debug
  finish
done
