# Events that virtual threads emit are theirs, with their own frames, and not their carriers'.
# @jdk 21 25
compile -d classes "$FILES/Virtual.java"
vm -Xmx128m -cp classes Virtual
