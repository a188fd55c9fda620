# Evaluates calls, swaps a class's code, pops the obsolete frame to run it again, and forces a return.
. "${FILES%/*}/support/debuggee.sh"
mkdir next
sed 's/amount + 1/amount * 100/' "$FILES/Program.java" >next/Program.java
compile -g -d next next/Program.java
debuggee y
debug
finish
