# Libraries read and set VM options, and run diagnostic commands, through com.sun.management's beans.
compile -d classes "$FILES/Diagnose.java"
vm -Xmx64m -XX:MaxDirectMemorySize=32m -Dcolour=green -cp classes Diagnose
