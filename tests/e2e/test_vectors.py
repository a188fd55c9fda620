"""The Vector API's results, allocations and counts, and which loops are vectorized."""

from pathlib import Path

import random_vectors
from counting import TIERS, CountingTest, methods
from support import Outcome
from test_jdk_versions import on

MODULE = ["--add-modules", "jdk.incubator.vector"]
FEATURES = Path("/proc/cpuinfo").read_text().split()
PREFERRED_BITS = 256 if "avx2" in FEATURES else 128 if "asimd" in FEATURES else 64

KERNELS = """
    import static java.nio.ByteOrder.LITTLE_ENDIAN;
    import static jdk.incubator.vector.VectorOperators.*;
    import java.lang.foreign.*;
    import java.nio.channels.FileChannel;
    import java.nio.file.*;
    import jdk.incubator.vector.*;

    public class A {
        static final VectorSpecies<Integer> I = IntVector.SPECIES_256;
        static final VectorSpecies<Float> F = FloatVector.SPECIES_256;
        static final int[] INTS = java.util.stream.IntStream.range(0, 800).toArray();
        static final float[] FLOATS = new float[800];
        static Object kept;

        static IntVector mix(IntVector v) {
            return v.lanewise(ROL, 5).add(v.blend(3, v.lt(40)))
                .rearrange(I.iotaShuffle(1, 3, true));
        }

        static long carried() {
            IntVector sum = IntVector.zero(I);
            for (int i = 0; i < INTS.length; i += 8) {
                IntVector v = IntVector.fromArray(I, INTS, i);
                if (i %% 3 == 0) v = mix(v);
                sum = sum.add(v.compress(v.and(1).eq(0)));
            }
            return sum.reduceLanes(ADD);
        }

        static long masked() {
            for (int i = 0; i < 797; i += 8) {
                var inRange = I.indexInRange(i, 797);
                var v = (FloatVector) IntVector.fromArray(I, INTS, i, inRange).convert(I2F, 0);
                v.fma(v, v).intoArray(FLOATS, i, inRange.cast(F));
            }
            return FloatVector.fromArray(F, FLOATS, 0, INTS, 8).lt(100).firstTrue();
        }

        static long escaping() {
            IntVector sum = IntVector.zero(I);
            for (int i = 0; i < INTS.length; i += 8) sum = sum.add(IntVector.fromArray(I, INTS, i));
            kept = sum;
            return 0;
        }

        static long bytesFor(java.util.function.LongSupplier kernel) {
            var threads = (com.sun.management.ThreadMXBean)
                java.lang.management.ManagementFactory.getThreadMXBean();
            long least = Long.MAX_VALUE;
            for (int round = 0; round < 300; round++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                kernel.getAsLong();
                least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
            }
            return least;
        }

        static String sumUntilFault(MemorySegment memory) {
            IntVector sum = IntVector.broadcast(I, 7);
            try {
                for (long at = 0; at < memory.byteSize(); at += 32)
                    sum = sum.add(1).add(IntVector.fromMemorySegment(I, memory, at, LITTLE_ENDIAN));
            } catch (InternalError fault) {
                return "fault " + sum;
            }
            return "whole " + sum;
        }

        public static void main(String[] arguments) throws Exception { %s }
    }"""


class VectorTest(CountingTest):
    def prepare(self, jdk: int, name: str, source: str) -> None:
        self.jdk = on(jdk)
        self.output(self.execute(Path(str(self.jdk["JAVA_HOME"])) / "bin/javac", *MODULE,
                                 "-J-XX:TieredStopAtLevel=1", self.write(f"{name}.java", source)))

    def start(self, options: str, *program: str) -> Outcome:
        return self.tally(f"-Xtally:{options}", *MODULE, *program, env=self.jdk)

    def compare(self, seeds: range, jdk: int, options: str) -> None:
        """The baseline runs the API's own Java code."""
        self.prepare(jdk, "Vectors", random_vectors.program(seeds, jdk))
        expected = self.output(self.start("tier=baseline", "Vectors", "40"))
        self.assertEqual(len(expected.splitlines()), len(seeds))
        optimized = self.start(f"tier=eager,verify-ir,{options}", "Vectors", "40")
        self.assertEqual(self.output(optimized), expected)


class Generated(VectorTest):
    def test_jdk_17(self) -> None:
        self.compare(range(340, 360), 17, "gc-stress=5000")

    def test_jdk_21(self) -> None:
        self.compare(range(20, 40), 21, "gc-stress=5000")

    def test_jdk_25(self) -> None:
        self.compare(range(40, 70), 25, "deopt-stress")


class Kernels(VectorTest):
    def test_only_a_vector_that_escapes_is_allocated(self) -> None:
        self.prepare(25, "A", KERNELS % """
            System.out.println(IntVector.SPECIES_PREFERRED.vectorBitSize());
            System.out.println(bytesFor(A::carried) + " " + bytesFor(A::masked));
            System.out.println(bytesFor(A::escaping));""")
        bits, *sizes = map(int, self.output(self.start("tier=eager", "A")).split())
        self.assertEqual(bits, PREFERRED_BITS)
        if bits == 256:
            self.assertEqual(sizes, [0, 0, 64])

    def test_a_fault_leaves_the_vectors_as_they_were(self) -> None:
        self.prepare(25, "A", KERNELS % """
            Path path = Files.write(Path.of("mapped"), new byte[1 << 17]);
            var file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE);
            var memory = file.map(FileChannel.MapMode.READ_ONLY, 0, 1 << 17, Arena.global());
            for (int round = 0; round < 100; round++) kept = sumUntilFault(memory);
            file.truncate(1 << 16);
            System.out.println(sumUntilFault(memory));""")
        self.assertEqual(self.output(self.start("tier=eager", "A")), f"fault {8 * [7 + 2048]}\n")

    def test_counts_depend_on_neither_tier_nor_processor(self) -> None:
        self.prepare(25, "A", KERNELS % """
            for (int round = 0; round < 30; round++) carried();
            System.out.println(IntVector.SPECIES_PREFERRED.vectorBitSize());""")

        def count(tier: list[str]) -> dict[str, tuple[int, int]]:
            outcome = self.tally("count", *tier, *MODULE, "A", env=self.jdk)
            self.assertEqual(self.output(outcome), "64\n")
            return {name: (found["calls"], found["bytecodes"])
                    for name, found in methods(self.read()).items() if ".vector." in name}

        expected = count(TIERS[0])
        self.assertTrue(any("VectorSupport.binaryOp" in name for name in expected))
        self.assert_same(count(TIERS[2]), expected)


class Loops(CountingTest):
    VECTORIZED = {
        "ternary": "f[i] = f[i] > 0 ? f[i] : f[i] * 0.5f;",
        "countIf": "if (b[i] == 3 || a[i] < 0) sum++;",
        "conditionalLoad": "if (a[i] > 0) sum += c[i];",
        "byteShift": "b[i] = (byte) ((b[i] & 255) >> 2);",
        "byteProduct": "b[i] = (byte) (b[i] * 5);",
        "floatToInt": "a[i] = (int) f[i];",
        "reverseBits": "sum ^= Integer.reverse(a[i]);"}
    SCALAR = {
        "conditionalStore": "if (a[i] > 0) c[i] = i;",
        "sumIsTested": "if (sum < a[i]) sum += 3;",
        "division": "c[i] = a[i] / (c[i] | 1);"}

    def test_which_are_vectorized(self) -> None:
        loops = self.VECTORIZED | self.SCALAR
        members = "".join(f"""
            static int {name}(int[] a, int[] c, byte[] b, float[] f) {{
                int sum = 0;
                for (int i = 0; i < a.length; i++) {body}
                return sum + a[7] + c[7] + b[7] + (int) f[7];
            }}""" for name, body in loops.items())
        calls = "".join(f"h = h * 31 + {name}(a.clone(), a.clone(), b.clone(), f.clone());"
                        for name in loops)
        self.compile("A", f"""
            class A {{
                {members}
                public static void main(String[] arguments) {{
                    var random = new java.util.Random(1);
                    int[] a = random.ints(500).toArray();
                    byte[] b = new byte[500];
                    float[] f = new float[500];
                    for (int i = 0; i < 500; i++) f[i] = b[i] = (byte) (a[i] % 9);
                    long h = 0;
                    for (int round = 0; round < 40; round++) {{ {calls} }}
                    System.out.println(h);
                }}
            }}""")
        *graphs, result = self.output(self.tally(
            "-Xtally:tier=eager,print=ir,print-only=A.*", "A")).splitlines()
        self.assertEqual(result, self.output(self.java("A")).strip())
        found = {graph.split("(")[0] for graph in "\n".join(graphs).split("ir of A.")
                 if "vector_loop" in graph}
        self.assertEqual(found - {"main"}, set(self.VECTORIZED) if PREFERRED_BITS > 64 else set())
