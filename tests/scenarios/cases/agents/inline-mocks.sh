# Mockito mocks a final class, and Byte Buddy a static method, with an agent that the program attaches to itself.
# @jdk 17
path=classes$(printf ':/usr/share/java/%s.jar' mockito-core byte-buddy byte-buddy-agent objenesis)
compile --release 8 -cp "$path" -d classes "$FILES/Mocks.java"
mkdir classes/mockito-extensions
echo mock-maker-inline >classes/mockito-extensions/org.mockito.plugins.MockMaker

echo "-- attached from within"
vm -Xmx128m -Djdk.attach.allowAttachSelf=true -cp "$path" Mocks || exit 1
echo "-- attached by a child process"
vm -Xmx128m -cp "$path" Mocks
