// A loop that feeds a value back through one operation looks like a sum, but most operations can't
// be split among the lanes of a vector.
import static support.Check.*;

public class Recurrences {
    static double roots(double[] filled, double value) {
        for (int i = 0; i < filled.length; i++) {
            filled[i] = 1;
            value = Math.sqrt(value);
        }
        return value;
    }

    static int differences(int[] values, int value) {
        for (int i = 0; i < values.length; i++) value = values[i] - value;
        return value;
    }

    static int doublings(int[] filled, int value) {
        for (int i = 0; i < filled.length; i++) {
            filled[i] = 1;
            value += value;
        }
        return value;
    }

    public static void main(String[] args) {
        double[] doubles = new double[29];
        int[] ints = java.util.stream.IntStream.range(0, 29).toArray(), filled = new int[29];
        long sum = 0;
        for (int i = 0; i < HOT; i++) {
            sum = sum * 31 + Double.doubleToLongBits(roots(doubles, i)) + differences(ints, i)
                + doublings(filled, i);
        }
        show("sum", sum);
    }
}
