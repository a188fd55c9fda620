// A collection may start while Object's constructor registers a finalizer, whatever earlier calls have
// left on the stack where that constructor's frame now lies.
// @vm-args -Xmx64m -XX:TieredStopAtLevel=1
public class RegisteringFinalizers {
    static class Resource {
        static volatile int finalized;

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            finalized++;
        }
    }

    static long litter(long junk) {
        long a = junk, b = a, c = b, d = c, e = d, f = e, g = f, h = g;
        return a ^ b ^ c ^ d ^ e ^ f ^ g ^ h;
    }

    static long litterShifted(int shift, long junk) {
        long a = junk, b = a, c = b, d = c, e = d, f = e, g = f, h = g;
        return a ^ b ^ c ^ d ^ e ^ f ^ g ^ h + shift;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 150_000; i++) {
            sum += litter(0x5555_5555_5550L) + litterShifted(0, 0x5555_5555_5550L);
            sum += new Resource().equals(null) ? 0 : 1;
        }
        System.out.println(sum);
    }
}
