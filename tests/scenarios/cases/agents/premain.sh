# A load-time transformer sees and changes classes, whatever earlier runs left in the start-up caches.
. "${FILES%/*}/support/agent.sh"
write_filler
compile -d classes "$FILES"/*.java Filler.java
mkdir agent && mv classes/Agent*.class agent
agent_jar agent.jar agent 'Premain-Class: Agent'
jar --create --file app.jar -C classes .

vm -javaagent:agent.jar=first -cp app.jar App || exit 1
echo "-- caches made without the agent"
thrice -cp app.jar App
echo "-- with the agent"
thrice -javaagent:agent.jar=first -cp app.jar App
echo "-- with other options, then without it again"
vm -javaagent:agent.jar=other -cp app.jar App
vm -cp app.jar App
echo "-- agents that cannot start"
ulimit -c 0
vm -javaagent:missing.jar -cp app.jar App >log || echo "a missing jar fails the launch"
grep -c greeting log
vm -javaagent:agent.jar=throw -cp app.jar App >log || echo "so does a premain that throws"
grep -c greeting log
echo end
