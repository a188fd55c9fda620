# Redefinition reaches a method that is inlined in a running loop, and leaves active frames on their old code.
. "${FILES%/*}/support/agent.sh"
compile_with_hook "$FILES"/*.java
mkdir next
sed 's/return 1;/return 2;/; s/"old/"new/g' "$FILES/Rules.java" >next/Rules.java
compile -d next next/Rules.java
vm -javaagent:hook.jar -cp classes Running
