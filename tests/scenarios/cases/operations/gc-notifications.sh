# Collections and crossed thresholds are announced, as metrics libraries and low-memory guards expect.
compile -d classes "$FILES/Listening.java"
vm -Xmx96m -cp classes Listening
