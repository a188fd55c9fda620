# JNI_CreateJavaVM works in a host that was built with AddressSanitizer, as tests of JNI code are.
gcc -fsanitize=address -I"$JAVA_HOME/include" -I"$JAVA_HOME/include/linux" -o host "${FILES%/*}/support/host.c" -ldl || exit 2
library=$(home_under_test)/lib/server/libjvm.so

ulimit -c 0
for _ in 1 2 3; do
  ASAN_OPTIONS=handle_segv=0:detect_leaks=0 embedding ./host "$library" 0 || exit
  settle
done
