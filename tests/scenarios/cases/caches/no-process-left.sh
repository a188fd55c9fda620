# No process outlives the VM. A container's first process, which may reap no orphans, would inherit it.
write_filler
echo 'public class Main { public static void main(String[] a) { Filler.load(); System.out.println("ran"); } }' >Main.java
compile -d classes ./*.java

python3 -u - "${VM[@]}" -cp classes Main <<'END'
import contextlib, ctypes, os, subprocess, sys
PR_SET_CHILD_SUBREAPER = 36
assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
for _ in range(3):
    subprocess.run(sys.argv[1:], check=True)
    orphans = 0
    with contextlib.suppress(ChildProcessError):
        while os.wait():
            orphans += 1
    print("orphans:", orphans)
END
