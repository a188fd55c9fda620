# Downcalls, cold and hot: structs in registers and in memory, arguments on the stack, variadic
# functions and errno. The API is a preview in JDK 21.
# @jdk 21 25
if grep -q 'JAVA_VERSION="21' "$JAVA_HOME/release"; then preview=(--enable-preview); fi
cc -O2 -shared -fPIC -o libshapes.so "$FILES/shapes.c" || exit 2
compile ${preview:+--enable-preview --source 21} -d . "$FILES"/*.java
vm -Xmx64m "${preview[@]}" --enable-native-access=ALL-UNNAMED Downcalls
