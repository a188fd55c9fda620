"""Generates programs of the Vector API, whose output is the same for any right implementation."""

import random
from dataclasses import dataclass

BYTES = {"byte": 1, "short": 2, "int": 4, "long": 8, "float": 4, "double": 8}
SHAPES = [64, 128, 256, 256, 256]
OPERATIONS_PER_KERNEL = 6

# In these, $V is the class and $S the species; a, b and c are vectors, m and k masks and s a
# shuffle; e is a lane's value and n any int. Each list is by the first JDK that has the operations.
# The last bit of a function such as exp is not specified, so such a result is only compared.
ANY_LANES = {
    17: ["a.neg()", "a.abs()", "a.lanewise(NEG, m)", "a.add(b)", "a.sub(b, m)", "a.mul(b)",
         "a.mul(e, k)", "a.min(b)", "a.max(b)", "a.lanewise(MAX, b, m)", "a.blend(b, m)",
         "a.blend(e, m.and(k))", "a.blend(b, m.or(k).not())", "a.blend(b, m.eq(k))",
         "a.blend(b, m.andNot(k))", "a.lanewise(FIRST_NONZERO, b)", "$V.broadcast($S, e)",
         "$V.zero($S).addIndex(1)", "a.addIndex(n & 1)", "a.withLane($LANE, e)",
         "a.withLane(n & $LAST, b.lane($LANE))", "a.broadcast(b.lane(n & $LAST))",
         "a.rearrange(s)", "a.rearrange(s, m)", "a.rearrange($S.iotaShuffle(n, 3, true))",
         "a.rearrange($S.iotaShuffle($LANE, 1, false), b)", "a.slice($LANE)",
         "a.slice(n & $LAST, b)", "a.unslice($LANE, b, 1)", "s.toVector()",
         "s.toVector().selectFrom(a)", "s.toVector().selectFrom(a, m)", "m.toVector()",
         "a.toShuffle().toVector()", "a.blend(b, $S.indexInRange(n & 31, 9))",
         "a.blend(b, VectorMask.fromLong($S, n * 0x9e3779b97f4a7c15L))",
         "a.blend(b, $S.maskAll(n > 0))", "a.blend(b, a.test(IS_NEGATIVE))",
         "a.blend(b, a.test(IS_DEFAULT))", "a.blend(c, a.compare($COMPARISON, b))",
         "a.blend(c, a.compare($COMPARISON, e, m))", "$V.fromArray($S, x, i + 1, m)",
         "$V.fromArray($S, x, x.length - $LANE, $S.indexInRange(x.length - $LANE, x.length))",
         "$V.fromArray($S, x, 1, PLACES, i)", "$V.fromArray($S, x, 1, PLACES, i, m)"],
    21: ["a.compress(m)", "a.expand(m)", "a.blend(b, m.compress())", "a.blend(b, m.xor(k))"],
    25: ["s.toVector().add(s.toVector()).selectFrom(a, b)", "a.rearrange(b.toShuffle())",
         "a.rearrange(s.rearrange(s).wrapIndexes())", "b.selectFrom(a)"],
}
INTEGERS = {
    17: ["a.not()", "a.and(b)", "a.or(e)", "a.lanewise(XOR, b, m)", "a.lanewise(AND_NOT, b)",
         "a.lanewise(ZOMO)", "a.bitwiseBlend(b, c)", "a.div(b.or(($E) 1))",
         "a.lanewise($SHIFT, b)", "a.blend(c, a.compare($UNSIGNED, b))",
         "a.lanewise($SHIFT, ($E) n)", "a.lanewise($SHIFT, $COUNT)",
         "a.lanewise($SHIFT, $COUNT, m)"],
    21: [f"a.lanewise({name})" for name in
         ["BIT_COUNT", "LEADING_ZEROS_COUNT", "TRAILING_ZEROS_COUNT", "REVERSE", "REVERSE_BYTES"]],
    25: [f"a.lanewise({name}, b)" for name in ["SADD", "SSUB", "SUADD", "SUSUB", "UMIN", "UMAX"]],
}
FLOATING = {
    17: ["a.div(b)", "a.sqrt()", "a.fma(b, c)", "a.fma(a, a)", "a.lanewise(FMA, b, c, m)",
         "a.blend(b, a.test(IS_NAN))", "a.blend(b, a.test(IS_FINITE))",
         "a.blend(b, a.lanewise($FUNCTION, m).lt(($E) 0.375))",
         "a.blend(b, a.lanewise(ATAN2, b).lt(($E) 1.25))"],
}
STATEMENTS = {
    17: ["h += m.trueCount()", "h += m.and(k).firstTrue()", "h += m.and(k).lastTrue()",
         "h += m.toLong()", "h += m.and(k).and(a.lt(b)).anyTrue() ? 1 : 2",
         "h += m.or(k).or(a.lt(b)).allTrue() ? 1 : 2", "h += m.laneIsSet(n & $LAST) ? 1 : 2",
         "h += bits(a.reduceLanes($REDUCTION))", "h += bits(a.reduceLanes($REDUCTION, m))",
         "a.lt(b).intoArray(FLAGS, 3); h += Arrays.hashCode(FLAGS)", "a.intoArray(out, $OUT, m)",
         "a.intoArray(out, $OUT, PLACES, i)", "h += hash(a.castShape($OTHER, 0))",
         "h += hash(a.reinterpretShape($OTHER_INTEGERS, 0))",
         "h += a.lt(b).cast($ALIKE).toLong()", "if (n % 7 == 0) kept = a.add(b)",
         "if (n == RARE) h += sum.toString().hashCode() + k.not().toString().hashCode()",
         "if (n > 0) sum = sum.add(c); h += hash(sum)", "h += bits(opaque[i & 1].apply(a))",
         "synchronized (sum) { h += bits(sum.lane(0)); }"],
    21: ["h += hash(a.reinterpretAsBytes().convertShape(ZERO_EXTEND_B2I, $INTS, 0))"],
    25: ["a.intoMemorySegment(NATIVE, 3, BIG_ENDIAN); h += NATIVE.get(JAVA_LONG, 8)",
         "$V.fromMemorySegment($S, HEAP, i, LITTLE_ENDIAN, m).intoArray(out, $OUT)",
         "a.intoMemorySegment(NATIVE, 0, LITTLE_ENDIAN, m); h += NATIVE.get(JAVA_LONG, 0)"],
}

KERNEL = """
    static long k$NUMBER($E[] x, $E[] out, int n) {
        long h = 0;
        $V sum = $V.zero($S);
        VectorMask<$BOX> k = $S.maskAll(true);
        for (int i = 0; i < TRIPS; i++, n = n * 31 + 7) {
            $V a = $V.fromArray($S, x, i), b = $V.fromArray($S, x, i + 40);
            $V c = $V.fromArray($S, x, i + 80);
            VectorMask<$BOX> m = VectorMask.fromArray($S, BITS, i);
            VectorShuffle<$BOX> s = SHUFFLE$NUMBER;
            $E e = x[i + 120];
            $BODY
            sum = sum.max(a).sub(b);
            k = m.not().or(b.lt(c));
            h = h * 31 + Arrays.hashCode(out);
        }
        return h + hash(sum) + k.toLong();
    }
    static final VectorShuffle<$BOX> SHUFFLE$NUMBER = $S.shuffleFromOp(i -> i * i + 1 & $LAST);"""

PROGRAM = """
import static java.nio.ByteOrder.*;
import static jdk.incubator.vector.VectorOperators.*;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Function;
import jdk.incubator.vector.*;
$IMPORTS

public class Vectors {
    static final int TRIPS = 6, RARE = 12345;
    static final Random RANDOM = new Random(1);
    static final boolean[] BITS = new boolean[64], FLAGS = new boolean[40];
    static final int[] PLACES = new int[128];
    static final double[] EDGES = {0, -0.0, 1, -1, 2, 3, 127, -128, 32767, -32768, 0x1p31, -0x1p31,
        0x1p31 - 1, 0x1p63, -0x1p63, Double.NaN, 1 / 0.0, -1 / 0.0, Double.MIN_VALUE, 0.5, -1.5};
    @SuppressWarnings("unchecked")
    static Function<Vector<?>, Double>[] opaque = new Function[] {
        v -> ((Vector<?>) v).toDoubleArray()[0], v -> (double) ((Vector<?>) v).length()};
    static Vector<?> kept;
    $SEGMENTS

    static long bits(long value) { return value; }
    static long bits(double value) { return Double.doubleToLongBits(value); }
    static long hash(Vector<?> v) {
        return v == null ? 0 : Arrays.deepHashCode(new Object[] {v.toArray()});
    }
    $FILLERS
    $KERNELS

    public static void main(String[] arguments) {
        int rounds = Integer.parseInt(arguments[0]);
        $CALLS
    }
}
"""
SEGMENTS = """static final MemorySegment NATIVE = Arena.global().allocate(64, 8),
        HEAP = MemorySegment.ofArray(new Random(2).longs(16).toArray());"""
FILLER = """
    static $E[] fill($E[] x) {
        for (int i = 0; i < BITS.length; i++) BITS[i] = RANDOM.nextBoolean();
        for (int i = 0; i < PLACES.length; i++) PLACES[i] = RANDOM.nextInt(32);
        for (int i = 0; i < x.length; i++) {
            x[i] = RANDOM.nextBoolean() ? ($E) (long) EDGES[RANDOM.nextInt(EDGES.length)]
                 : RANDOM.nextBoolean() ? ($E) EDGES[RANDOM.nextInt(EDGES.length)]
                 : ($E) (RANDOM.nextLong() >> RANDOM.nextInt(64));
        }
        return x;
    }"""
CALL = """
    static void run$NUMBER(int rounds) {
        long h = 0;
        $E[] x = new $E[160], out = new $E[32 * $OPERATIONS];
        for (int round = 1; round <= rounds; round++)
            h = h * 31 + k$NUMBER(fill(x), out, round == rounds ? RARE : RANDOM.nextInt());
        System.out.println("k$NUMBER " + h + " " + hash(kept));
    }"""


def fill_in(template: str, **words: object) -> str:
    for name in sorted(words, key=len, reverse=True):
        template = template.replace(f"${name}", str(words[name]))
    return template


def species_of(element: str, bits: int | str) -> str:
    return f"{element.capitalize()}Vector.SPECIES_{bits}"


@dataclass
class Generator:
    random: random.Random
    jdk: int

    def available(self, *tables: dict[int, list[str]]) -> list[str]:
        return [text for table in tables for since, texts in table.items() if since <= self.jdk
                for text in texts]

    def choices(self, element: str, bits: int) -> dict[str, object]:
        choose, count = self.random.choice, bits // 8 // BYTES[element]
        is_floating = element in ("float", "double")
        alike = [species_of(other, count * 8 * size) for other, size in BYTES.items()
                 if 8 <= count * size <= 64]
        unsigned = "U" if self.jdk >= 25 else "UNSIGNED_"
        return {
            "LANE": self.random.randrange(count), "COUNT": self.random.randrange(70),
            "COMPARISON": choose(["EQ", "NE", "LT", "LE", "GT", "GE"]),
            "UNSIGNED": unsigned + choose(["LT", "LE", "GT", "GE"]),
            "SHIFT": choose(["LSHL", "ASHR", "LSHR", "ROL", "ROR"]),
            "FUNCTION": choose(["EXP", "LOG", "SIN", "COS", "TAN", "CBRT"]),
            "REDUCTION": choose(["ADD", "MUL", "MIN", "MAX",
                                 *([] if is_floating else ["AND", "OR", "XOR"])]),
            "OTHER": species_of(choose(list(BYTES)), choose(SHAPES)),
            "OTHER_INTEGERS": species_of(choose(list(BYTES)[:4]), choose(SHAPES)),
            "INTS": species_of("int", choose(SHAPES)), "ALIKE": choose(alike)}

    def kernel(self, number: int) -> str:
        element, bits = self.random.choice(list(BYTES)), self.random.choice(SHAPES)
        values = self.available(ANY_LANES, FLOATING if element in ("float", "double") else INTEGERS)
        statements = [f"(($V) {value}).intoArray(out, $OUT)" for value in values]
        statements += 2 * self.available(STATEMENTS)
        body = [fill_in(text, OUT=32 * i, **self.choices(element, bits)) + ";"
                for i, text in enumerate(self.random.sample(statements, OPERATIONS_PER_KERNEL))]
        return fill_in((KERNEL + CALL).replace("$BODY", "\n            ".join(body)), NUMBER=number,
                       E=element, V=f"{element.capitalize()}Vector", S=species_of(element, bits),
                       BOX="Integer" if element == "int" else element.capitalize(),
                       LAST=bits // 8 // BYTES[element] - 1, OPERATIONS=OPERATIONS_PER_KERNEL)


def program(seeds: range, jdk: int) -> str:
    """A class Vectors with a kernel for each seed. Its argument is how often to run each."""
    imports = "import static java.lang.foreign.ValueLayout.*;\nimport java.lang.foreign.*;"
    return fill_in(
        PROGRAM, IMPORTS=imports if jdk >= 25 else "", SEGMENTS=SEGMENTS if jdk >= 25 else "",
        FILLERS="".join(fill_in(FILLER, E=element) for element in BYTES),
        KERNELS="".join(Generator(random.Random(seed), jdk).kernel(seed) for seed in seeds),
        CALLS=" ".join(f"run{seed}(rounds);" for seed in seeds))
