"""Optimized code gives the stock java's results under register pressure, and on any processor."""

from support import TallyTest

# glibc then hides these extensions from the VM too. Other processors ignore the names.
PLAIN_PROCESSOR = {
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX,-AVX2,-FMA,-BMI1,-BMI2,-LZCNT,-POPCNT"}
# It cannot hide the SHA instructions, but their leaves need this extension as well.
WITHOUT_SHA = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-SSSE3"}

INTS = "0, 1, -1, 2, 31, 33, 255, 65535, -65536, Integer.MIN_VALUE, Integer.MAX_VALUE"
LONGS = INTS + ", 0xffffffffL, 0x100000000L, Long.MIN_VALUE, Long.MAX_VALUE"
FLOATS = "0f, -0f, 0.5f, -1.5f, 2.5f, 3e9f, Float.MIN_VALUE, 1f / 0, -1f / 0, 0f / 0"

ANY_NUMBER = ["Math.min(a, b)", "Math.max(a, b)", "Math.abs(a)", "-a", "a - b", "a * 9"] + [
    form.format(comparison) for comparison in ["<", "<=", "==", "!=", ">", ">="]
    for form in ["a {} b ? 1 : 0", "!(a {} b) ? a : 7", "0 {} a ? b : a"]]
INTEGER = ["b == 0 ? 0 : a / b", "b == 0 ? 0 : a % b", "a / 7", "a % -8", "a << b", "a >> b",
           "b >>> a", "a + (b << 2)", "a & 0xff", "a & 0xffffffffL", "(a & 0x100) != 0 ? a : b",
           "BOX.rotateRight(a, (int) b)", "BOX.rotateLeft(a, 5)", "BOX.bitCount(a)",
           "BOX.numberOfLeadingZeros(a)", "BOX.numberOfTrailingZeros(a)", "BOX.reverseBytes(a)",
           "Math.multiplyHigh(a, b)"]
FLOATING = ["Math.sqrt(a)", "Math.floor(a)", "Math.ceil(a)", "Math.rint(a)", "Math.fma(a, b, a)",
            "Math.fma(b, b, a)", "b / a", "(int) a", "(long) a"]
TYPES = {"int": ("Integer", INTS, INTEGER), "long": ("Long", LONGS, INTEGER),
         "float": ("Float", FLOATS, FLOATING), "double": ("Double", FLOATS, FLOATING)}


def operations_source() -> str:
    """Each expression is a method of its own, and all are also one method, for its pressure."""
    members, calls = [], []
    for name, (box, values, own) in TYPES.items():
        bodies = [body.replace("BOX", box) for body in ANY_NUMBER + own]
        members += [f"static long f{i}({name} a, {name} b) {{ return bits({body}); }}"
                    for i, body in enumerate(bodies)]
        results = [f"r{i}" for i in range(len(bodies))]
        definitions = " ".join(f"var {r} = {body};" for r, body in zip(results, bodies))
        apart = " ".join(f"sum = sum * 31 + bits({r}) + f{i}(b, a);" for i, r in enumerate(results))
        members.append(f"static long all({name} a, {name} b) "
                       f"{{ {definitions} long sum = 0; {apart} return sum; }}")
        calls.append(f"""for (int round = 0; round < 20; round++) {{
            {name}[] values = {{{values}}};
            long sum = 0;
            for ({name} a : values) for ({name} b : values) sum = sum * 31 + all(a, b);
            System.out.println("{name} " + sum); }}""")
    return f"""public class Test {{
        static long bits(long value) {{ return value; }}
        static long bits(double value) {{ return Double.doubleToLongBits(value); }}
        {" ".join(members)}
        public static void main(String[] args) {{ {" ".join(calls)} }} }}"""


def rotation_source(count: int) -> str:
    """More variables than registers go round in cycles, past a rare call and a late surprise."""
    kinds = {"i": ("int", "n + {}"), "d": ("double", "n * 0.5 + {}"), "s": ("String", '"" + {}')}
    definitions, rotations, names = [], [], []
    for prefix, (name, initial) in kinds.items():
        own = [f"{prefix}{i}" for i in range(count)]
        definitions += [f"{name} {v} = {initial.format(i)};" for i, v in enumerate(own)]
        rotations.append(f"{name} {prefix} = {own[0]};")
        rotations += [f"{to} = {source};" for to, source in zip(own, own[1:] + [prefix])]
        names += own
    return f"""public class Test {{
        static byte[] garbage;
        static int rotate(int n) {{
            {" ".join(definitions)}
            for (int k = 0; k < n; k++) {{
                if (k % 3 != 0) {{ {" ".join(rotations)} }}
                i0 += i1 ^ k;
                d0 = d0 * 0.25 + d1;
                if (k % 61 == 0) i1 += (s0 + k).hashCode();
                if (k % 7 == 0) garbage = new byte[i1 & 63];
                if (k == 397) d1 = -d0;
            }}
            return java.util.List.of({", ".join(names)}).hashCode();
        }}
        public static void main(String[] args) {{
            for (int n = 0; n < 420; n++) System.out.println(rotate(n)); }} }}"""


class BackEnd(TallyTest):
    def compare(self, source: str, *configurations: str) -> None:
        self.compile("Test", source)
        expected = self.output(self.java("-XX:TieredStopAtLevel=1", "Test"))
        for options in configurations:
            for env in [None, PLAIN_PROCESSOR]:
                with self.subTest(options=options, env=env):
                    actual = self.tally(f"-Xtally:{options}", "Test", env=env)
                    self.assertEqual(self.output(actual), expected)

    def test_operations_on_edge_values(self) -> None:
        self.compare(operations_source(), "tier=eager")

    def test_values_that_fit_in_registers(self) -> None:
        self.compare(rotation_source(3), "tier=eager,deopt-stress,gc-stress=500")

    def test_values_that_do_not(self) -> None:
        self.compare(rotation_source(18), "tier=eager", "tier=eager,deopt-stress,gc-stress=500")

    def test_digests_with_and_without_their_instructions(self) -> None:
        self.compile("Test", """import java.security.MessageDigest;
            public class Test { public static void main(String[] args) throws Exception {
                for (String name : new String[] {"SHA-1", "SHA-256", "SHA-512"}) {
                    MessageDigest digest = MessageDigest.getInstance(name);
                    byte[] data = new byte[300], sum = {};
                    for (int i = 0; i < 20_000; i++) {
                        System.arraycopy(sum, 0, data, i % 200, sum.length);
                        digest.update(data, i % 7, i % 290);
                        sum = digest.digest();
                    }
                    System.out.println(java.util.Arrays.toString(sum)); } } }""")
        expected = self.output(self.java("Test"))
        for env in [None, WITHOUT_SHA, PLAIN_PROCESSOR]:
            with self.subTest(env=env):
                actual = self.tally("-Xtally:tier=eager", "Test", env=env)
                self.assertEqual(self.output(actual), expected)
