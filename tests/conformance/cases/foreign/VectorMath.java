// The Vector API's mathematical functions, for which JDK 25 asks the VM about the processor.
// @jdk 21 25
// @javac-args --add-modules jdk.incubator.vector
// @vm-args --add-modules jdk.incubator.vector -esa
import java.util.function.DoubleUnaryOperator;
import jdk.incubator.vector.*;
import support.Check;

public class VectorMath {
    static final float[] INPUT = new float[64];

    static boolean isClose(VectorSpecies<Float> species, VectorOperators.Unary operator, DoubleUnaryOperator exact) {
        float[] lanes = FloatVector.fromArray(species, INPUT, 0).lanewise(operator).toArray();
        for (int i = 0; i < lanes.length; i++) {
            float expected = (float) exact.applyAsDouble(INPUT[i]);
            if (!(Math.abs(lanes[i] - expected) <= 2 * Math.ulp(expected))) {
                return false;
            }
        }
        return true;
    }

    static void check(String name, VectorSpecies<Float> species) {
        Check.show(name, isClose(species, VectorOperators.SIN, Math::sin), isClose(species, VectorOperators.LOG, Math::log),
                FloatVector.broadcast(species, 2).pow(10).lane(1));
    }

    public static void main(String[] args) {
        for (int i = 0; i < INPUT.length; i++) {
            INPUT[i] = i + 0.5f;
        }
        check("64", FloatVector.SPECIES_64);
        check("256", FloatVector.SPECIES_256);
        check("preferred", FloatVector.SPECIES_PREFERRED);
        check("largest", FloatVector.SPECIES_MAX);
        Check.show("one lane", DoubleVector.broadcast(DoubleVector.SPECIES_64, 0).lanewise(VectorOperators.EXP).lane(0));
    }
}
