# AspectJ's agent weaves advice into classes as they load, with cold caches and with warm ones.
# @jdk 17
weaver=/usr/share/java/aspectjweaver.jar
compile --release 8 -g -cp $weaver -d classes "$FILES"/*.java
mkdir classes/META-INF && cp "$FILES/aop.xml" classes/META-INF
options=(-Xmx128m "-javaagent:$weaver" --add-opens java.base/java.lang=ALL-UNNAMED -cp classes)
vm "${options[@]}" shop.Shop || exit 1
vm "${options[@]}" shop.Shop
echo "-- unwoven"
vm -cp classes shop.Shop
