# One wrong bit in a cache file does not change what a program prints.
write_filler
echo 'public class Main { public static void main(String[] a) { Filler.load(); System.out.println("the balance is 1000"); } }' >Main.java
compile -d classes ./*.java
thrice -cp classes Main

# In each copy of the program's text if the file has one, or else in the middle.
python3 - <<'END'
import os, pathlib, re
for path in pathlib.Path(os.environ["XDG_CACHE_HOME"], "tally").rglob("*"):
    if path.is_file() and not path.is_symlink() and (data := bytearray(path.read_bytes())):
        for at in [m.end() for m in re.finditer(b"the balance is ", data)] or [len(data) // 2]:
            data[at] ^= 8
        path.chmod(0o600)
        path.write_bytes(data)
END
thrice -cp classes Main
