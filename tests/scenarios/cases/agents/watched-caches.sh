# An agent sees the same classes load whether or not they come from a cache, and its changes are never stale.
. "${FILES%/*}/support/agent.sh"
write_filler
compile -d classes "$FILES/Watched.java" Filler.java
agent_jar watch.jar classes 'Premain-Class: Watched'

thrice -cp classes Watched
for word in one one one two two; do vm "-javaagent:watch.jar=$word" -cp classes Watched; done
vm -cp classes Watched
