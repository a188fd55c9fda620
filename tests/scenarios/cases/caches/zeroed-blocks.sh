# Programs still run when a cache file has kept its length but lost blocks, as after a power cut.
write_filler
echo 'public class Main { public static void main(String[] a) { Filler.load(); System.out.println("ran"); } }' >Main.java
compile -d classes ./*.java
thrice -cp classes Main

ulimit -c 0
mkdir -p "$XDG_CACHE_HOME/tally"
find "$XDG_CACHE_HOME/tally" -type f -printf '%s %p\n' | while read -r size file; do
  dd if=/dev/zero of="$file" bs=4096 seek=$((size / 4096 / 8)) count=$((size / 4096 / 8)) conv=notrunc status=none
done
for _ in 1 2 3; do
  vm -cp classes Main
  echo "status $?"
done
