public class Till {
    static long price(int item) { return item % 3 == 0 ? new long[item].length : item; }

    static long total(int count) {
        long sum = 0;
        for (int item = 0; item < count; item++) sum += price(item);
        return sum;
    }

    public static void main(String[] args) { total(Integer.parseInt(args[0])); }
}
