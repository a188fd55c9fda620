# Recordings made from Java: the program's events and the VM's, on disk, in memory, across chunks, and streamed.
compile -d classes "$FILES/Recordings.java"
vm -Xmx128m -cp classes Recordings
