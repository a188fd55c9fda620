// Compiled code leaves out the write barrier of a store into an object that it has just made. That
// has to be right for arrays of every size, wherever the collector puts them.
import static support.Check.*;

public class FreshObjects {
    static Object[] holding(int length, Object element) {
        Object[] array = new Object[length];
        array[length / 2] = element;
        return array;
    }

    public static void main(String[] args) {
        for (int i = 0; i < HOT; i++) {
            sink = holding(2 + (i & 7), new int[] {i});
        }
        for (int length = 4; length <= 1 << 22; length *= 4) {
            long sum = 0;
            for (int i = 0; i < 6; i++) {
                Object[] array = holding(length, new int[] {length + i});
                churn(6);
                sum += ((int[]) array[length / 2])[0];
            }
            show("length " + length, sum);
        }
    }
}
