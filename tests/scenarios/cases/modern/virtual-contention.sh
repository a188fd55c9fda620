# Virtual and platform threads contend for the same monitors from hot code, with timed waits
# and interrupts, while others read their frames.
# @jdk 25
compile -d . "$FILES"/*.java
vm -Xmx64m -Djdk.virtualThreadScheduler.parallelism=3 Contention
