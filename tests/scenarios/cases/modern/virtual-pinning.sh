# Under a native frame or a class initializer, a virtual thread parks on its carrier. Afterwards it
# can leave the carrier again.
# @jdk 21 25
cc -O2 -shared -fPIC -I"$JAVA_HOME/include"{,/linux} -o libpinning.so "$FILES/pinning.c" || exit 2
compile -d . "$FILES"/*.java
vm -Djava.library.path=. --enable-native-access=ALL-UNNAMED --add-opens java.base/java.lang=ALL-UNNAMED Pinning
