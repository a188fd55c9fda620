# A class file that changes, but keeps its inode, size and all its times, is read again.
# Linux dates only the first store to a page of a shared mapping.
write_filler
echo 'public class Main { public static void main(String[] a) { Filler.load(); System.out.println("edition 0"); } }' >Main.java
compile -d classes ./*.java
cat >patch.py <<'END'
import mmap, sys
with open("classes/Main.class", "r+b") as file, mmap.mmap(file.fileno(), 0) as data:
    at = data.find(b"edition ") + len("edition ")
    for line in sys.stdin:
        data[at] = ord(line[0])
        print("stored", flush=True)
END
coproc PATCHER { python3 patch.py; }

for edition in 1 2 3; do
  echo "$edition" >&"${PATCHER[1]}"
  read -r <&"${PATCHER[0]}"
  sleep 0.1
  thrice -cp classes Main
done
