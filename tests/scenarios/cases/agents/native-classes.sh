# What an agent in C learns of classes, members and code, and how it gets between Java and native code.
. "${FILES%/*}/support/agent.sh"
compile -g -d classes "$FILES/Described.java"
native_agent "$FILES/classes.c" libclasses.so
vm "-agentpath:$PWD/libclasses.so" -Dchanged=before -cp classes Described || exit 1

echo "-- agents that do not load"
for option in -agentlib:absent "-agentpath:$PWD/absent.so" "-agentpath:$PWD/libclasses.so=fail"; do
  vm "$option" -cp classes Described | sed "s|$PWD||g"
  echo "status ${PIPESTATUS[0]}"
done
