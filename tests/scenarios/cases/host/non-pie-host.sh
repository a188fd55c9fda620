# JNI_CreateJavaVM works in a host that is not position-independent, and whose C heap grows past 2 GB.
gcc -no-pie -I"$JAVA_HOME/include" -I"$JAVA_HOME/include/linux" -o host "${FILES%/*}/support/host.c" -ldl || exit 2
library=$(home_under_test)/lib/server/libjvm.so

ulimit -c 0
for _ in 1 2 3; do
  embedding ./host "$library" 8
  echo "status $?"
  settle
done
