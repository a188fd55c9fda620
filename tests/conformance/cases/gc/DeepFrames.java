// Collections run while a stack is deep, and the thread then goes back into its old frames in every
// way that there is. Each frame alone holds an object, which must have survived.
import static support.Check.*;

import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.function.IntSupplier;

public class DeepFrames {
    static final int DEPTH = 6000;
    static Object garbage;

    record Box(int depth) {}

    static class Shape {
        int sides() { return 3; }
    }

    static class Square extends Shape {
        @Override int sides() { return 4; }
    }

    static Shape shape = new Shape();

    static int churn() {
        for (int i = 0; i < 300; i++) garbage = new byte[16_000];
        return 1;
    }

    static int checked(Box box, int depth) {
        if (box.depth != depth) throw new AssertionError(box + " at " + depth);
        return depth;
    }

    static long whole(int depth, IntSupplier deepest) {
        Box box = new Box(depth);
        long result = depth == 0 ? deepest.getAsInt() + (1L << 40) : whole(depth - 1, deepest);
        return result + checked(box, depth) * shape.sides();
    }

    // It has more arguments than there are registers for.
    static double fraction(int depth, int a, int b, int c, int d, int e, int f, int g, Box outer) {
        Box box = new Box(depth);
        double result = depth == 0 ? churn() : fraction(depth - 1, b, c, d, e, f, g, a, box);
        return result + a / 8.0 + checked(box, depth) - checked(outer, depth + 1);
    }

    static Box thrown(int depth) {
        Box box = new Box(depth);
        if (depth == 0) throw new IllegalStateException("after " + churn());
        if (depth % 1500 != 0) return thrown(depth - 1);
        try {
            return thrown(depth - 1);
        } catch (IllegalStateException e) {
            churn();
            if (checked(box, depth) < DEPTH) throw e;
            return box;
        }
    }

    // A frame gets a new object each time that it is the newest again.
    static int wander(int depth, SplittableRandom random, int[] turns) {
        Box box = new Box(depth);
        if (depth % 1000 != 0) return wander(depth + 1, random, turns) + checked(box, depth) % 3;
        int sum = 0;
        while (churn() > 0 && depth < DEPTH && turns[0]-- > 0 && random.nextInt(4) > 0) {
            box = new Box(checked(box, depth));
            sum += wander(depth + 1, random, turns);
        }
        return sum + checked(box, depth);
    }

    static int walk() {
        int[] count = {0};
        return StackWalker.getInstance().walk(frames -> (int) frames
                .peek(frame -> { if (count[0]++ % 1000 == 0) churn(); })
                .filter(frame -> frame.getMethodName().equals("whole")).count());
    }

    static int overrideAnInlinedMethod() {
        churn();
        try {
            shape = (Shape) Class.forName("DeepFrames$Square").getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
        return churn();
    }

    static void run() {
        for (int i = 0; i < 20; i++) whole(DEPTH, () -> 0);
        show("a long is returned", whole(DEPTH, DeepFrames::churn));
        show("a double is returned", fraction(DEPTH, 1, 2, 3, 4, 5, 6, 7, new Box(DEPTH + 1)));
        show("an exception passes", thrown(DEPTH));
        show("up and down", wander(0, new SplittableRandom(19), new int[] {40}));
        show("a walk goes on after a collection", whole(DEPTH, DeepFrames::walk));
        show("frames are deoptimized", whole(DEPTH, DeepFrames::overrideAnInlinedMethod));
    }

    public static void main(String[] args) throws Exception {
        FutureTask<Void> task = new FutureTask<>(DeepFrames::run, null);
        new Thread(null, task, "deep", 16 << 20).start();
        task.get();
    }
}
