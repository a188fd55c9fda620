# jstack and jcmd's Thread.print show states, frames, locks and a deadlock in the form that dump analysers parse.
. "${FILES%/*}/support/service.sh"
compile_service "$FILES/Stuck.java"
start Stuck

# Keeps the program's threads, frames and locks. Each address becomes the simple name of its class, if it is consistent.
digest() {
  awk '/^Found one Java-level deadlock/ { report = 1 }
    report { if (/^Found / || /which is held by/) print; next }
    /^"/ { split($0, quoted, "\""); name = quoted[2]; mine = name ~ /^app-/; if (mine) print name, / daemon / ? "daemon" : "user"; next }
    !mine { next }
    match($0, /<0x[0-9a-f]+>/) {
      address = substr($0, RSTART, RLENGTH)
      if ($NF in known && known[$NF] != address) print name, "has another address for", $NF
      known[$NF] = address
      sub(address, "<>")
    }
    /Thread.State|at Stuck\.[a-z]*\(|\(a Stuck|NonfairSync/ { $1 = $1; print name, $0 }' answer | sort -s -k1,1
}

tool jstack -l "$PID"
digest | tee first
tool jcmd "$PID" Thread.print -l
claim "jcmd shows the same" cmp -s first <(digest)
tell report
finish
