# 300,000 virtual threads wait at as many monitors, across a collection, and are notified newest first.
# A VM that searched among the waiters of other monitors would run out of time.
# @jdk 25
compile -d . "$FILES"/*.java
vm -Xmx600m ManyMonitors
