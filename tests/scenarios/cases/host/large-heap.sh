# -Xmx64g gives a limit of about 64 GB, or else the VM says that it does not. The memory is never used.
cat >Main.java <<'END'
public class Main {
  public static void main(String[] args) {
    System.out.println(Runtime.getRuntime().maxMemory() >> 30);
  }
}
END
compile Main.java

gigabytes=$(vm -Xms16m -Xmx64g Main 2>complaint)
if ((gigabytes >= 60)) || grep -qiE 'heap|Xmx' complaint; then
  echo "granted, or said to be less"
else
  echo "silently lowered to $gigabytes GB"
fi
