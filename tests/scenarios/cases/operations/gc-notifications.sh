# Collections and crossed thresholds are announced, as metrics libraries and low-memory guards expect.
compile -d classes "$FILES/Listening.java"
# The stock collectors of JDK 17 differ in when they notice a fall below a threshold, so this names the usual one.
vm -XX:+UseG1GC -Xmx96m -cp classes Listening
