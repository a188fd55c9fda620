# A run as root with a user's HOME, as under `sudo -E`, leaves the user able to use and clear ~/.cache.
# Only root can set this up; for anyone else the scenario checks nothing.
if ((EUID != 0)); then
  echo "needs root"
  exit
fi
as_user() { setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"; }

write_filler
echo 'public class Main { public static void main(String[] a) { Filler.load(); System.out.println("ran"); } }' >Main.java
compile -d classes ./*.java
install -d -o nobody -g nogroup home
unset XDG_CACHE_HOME
export HOME=$PWD/home
thrice -cp classes Main

as_user mkdir -p home/.cache/editor
echo "another program makes its cache: status $?"
as_user rm -rf home/.cache
echo "the user clears the caches: status $?"
