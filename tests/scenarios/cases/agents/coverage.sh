# JaCoCo's agent records line and branch coverage, and adds a second run to the first.
jars=/usr/share/java
tools=$jars/org.jacoco.core.jar:$jars/asm-all.jar
jar --extract --file $jars/org.jacoco.agent.jar jacocoagent.jar
compile --release 11 -cp $tools -d classes "$FILES"/*.java

for input in "95 72" "40 -1"; do
  read -ra scores <<<"$input"
  vm -javaagent:jacocoagent.jar=destfile=run.exec,includes='Grades*' -cp classes Grades "${scores[@]}" || exit 1
  java -cp classes:$tools Report run.exec classes/Grades.class
done
