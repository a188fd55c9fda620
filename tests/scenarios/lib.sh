# What every scenario can use. usage: bash lib.sh SCENARIO VM [VM-OPTION]...
scenario=$1
VM=("${@:2}")

is_tally() { [[ ${VM[0]} == */tally ]]; }

# Waits until the start-up caches are written.
settle() { if is_tally; then "${VM[0]}" cache wait; fi; }

# Runs the VM under test, so that the next run finds any cache that this one asked for.
vm() {
  "${VM[@]}" "$@"
  local status=$?
  settle
  return $status
}

thrice() { for _ in 1 2 3; do vm "$@"; done; }

# Prints a JAVA_HOME whose java and tools run on the VM under test.
home_under_test() { if is_tally; then "${VM[0]}" home; else echo "$JAVA_HOME"; fi; }

# Runs a program that embeds the VM, which then gets the options of the VM under test.
embedding() { JAVA_TOOL_OPTIONS="${VM[*]:1}" "$@"; }

# The stock javac. A failure ends the scenario.
compile() { javac -J-XX:TieredStopAtLevel=1 -nowarn "$@" >&2 || exit 2; }

# Writes Filler.java, whose load() loads enough classes for a run to be worth caching.
write_filler() {
  {
    echo "public class Filler {"
    printf '  static class C%s {}\n' {1..12}
    echo "  public static void load() { $(printf 'new C%s(); ' {1..12})}"
    echo "}"
  } >Filler.java
}

. "$scenario"
