# What a redefinition changes besides code, and what it must leave alone.
. "${FILES%/*}/support/agent.sh"
compile_with_hook "$FILES"/{Details,Subject}.java
mkdir second
sed -e 's/"one/"two/g; s/String spare = null;/String spare = "other constants" + 1.5 * System.nanoTime();\n\n/' \
  "$FILES/Subject.java" >second/Subject.java
sed 's|// added|private static String extra() { return "extra"; }|; s|"called"|extra()|' \
  "$FILES/Subject.java" | (mkdir third && cat >third/Subject.java)
compile -cp classes -d second second/Subject.java
compile -cp classes -d third third/Subject.java

vm -javaagent:hook.jar -cp classes Details || exit 1
vm -XX:+AllowRedefinitionToAddDeleteMethods -javaagent:hook.jar -cp classes Details add
