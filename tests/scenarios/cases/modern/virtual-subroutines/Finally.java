/** The same local holds a reference on one way into the subroutine, and an int on the other. */
public class Finally implements Runnable {
    long sum;

    int step(int i) {
        try {
            if (i % 2 == 0) {
                int[] box = {i};
                return pick(box)[0];
            }
            return i * 3;
        } finally {
            int[] mark = {i};
            Thread.yield();
            sum += mark[0];
        }
    }

    Object keep(int i) {
        try {
            if (i % 3 == 0) {
                throw new ArithmeticException();
            }
            return new int[] {i};
        } finally {
            sum += step(i);
        }
    }

    static int[] pick(int[] box) {
        return box;
    }

    public void run() {
        for (int i = 0; i < 30000; i++) {
            try {
                sum += ((int[]) keep(i))[0] + new byte[2000].length;
            } catch (ArithmeticException e) {
                sum++;
            }
        }
        System.out.println(sum);
    }
}
