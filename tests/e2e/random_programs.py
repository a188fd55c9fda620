"""A seeded generator of Java programs that give an optimizer something to get wrong.

A program is one class with a method `long run(int round)`. Its rounds mostly take the same paths,
so that code is compiled on a narrow profile, and then now and again another: an index leaves its
array, a reference is null, a receiver has a new class. What it computes never depends on the VM.
"""

import random
from collections.abc import Callable, Iterable

INTS = ["i0", "i1", "i2", "i3"]
EDGES = [0, 1, -1, 2, 3, 7, 8, 10, 31, 32, 33, 255, 256, -128, 65535, 2**31 - 1, -2**31, 2**31 - 2]

SUPPORT = """
import java.util.function.*;

class Box {
    int n; long wide; byte small; Box link;
    Box(int n) { this.n = n; }
    int weigh(int x) { return n + x; }
    synchronized int bump(int x) { return n += x; }
}
class Crate extends Box {
    Crate(int n) { super(n); }
    int weigh(int x) { return n * x - small; }
}
final class Barrel extends Crate {
    Barrel(int n) { super(n); }
    int weigh(int x) { return 1000 / (x ^ n); }
}
record Pair(int left, long right) {
    Pair plus(Pair other) { return new Pair(left + other.left, right ^ other.right); }
}
class Failure extends RuntimeException {
    Failure() { super(null, null, false, false); }
}
public class Programs {
    static Box escaped = new Box(0);
    static int shared;

    static void report(String name, IntToLongFunction program) {
        escaped = new Box(0);
        shared = 0;
        long hash = 0;
        for (int round = 0; round < 400; round++) {
            try {
                hash = hash * 31 + program.applyAsLong(round);
            } catch (RuntimeException e) {
                hash = hash * 37 + e.getClass().getName().hashCode();
            }
            hash += shared + escaped.n;
        }
        System.out.println(name + " " + hash);
    }

    public static void main(String[] args) { REPORTS }
}
"""

PROLOGUE = """
int i0 = round, i1 = round * 7919 >> 3, i2 = round & 15, i3 = seed; long l0 = round * 0x9e3779b97fL;
double d0 = round / 8.0; float f0 = seed; Pair p = new Pair(i2, l0);
int[] a = new int[24], b = (round & 1) == 0 ? a : new int[round % 97 == 96 ? 9 : 30];
byte[] bytes = new byte[24]; int[] two = {i0, i1}; Box x = new Box(i2), y = new Crate(3);
"""

EPILOGUE = """
for (int k = 0; k < a.length; k++) l0 = l0 * 3 + a[k] + bytes[k];
return l0 + i0 + 3L * i1 + 5L * i2 + 7L * i3 + Double.hashCode(d0) + Float.hashCode(f0) + p.left()
    + p.right() + two[0] - two[1] + x.n + x.wide + x.small + (x == y ? 1 : 0);
"""


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.counters: list[str] = []
        self.name_count = 0
        self.callees: list[str] = []

    def fill(self, *templates: str, depth: int) -> str:
        """Picks a template, and puts something new for each of its $ letters."""
        makers: dict[str, Callable[[], str]] = {
            "I": lambda: self.int_value(depth - 1), "L": lambda: self.long_value(depth - 1),
            "D": lambda: self.double_value(depth - 1), "T": lambda: self.test(depth - 1),
            "S": lambda: self.block(depth - 1), "X": self.index, "R": self.rare,
            "C": lambda: f"({self.pick(EDGES)})", "V": lambda: self.pick(INTS),
            "K": lambda: self.pick(self.counters or ["i2"]), "A": lambda: self.pick(["a", "b"]),
            "N": lambda: str(self.random.randint(1, 13)), "B": lambda: self.pick(["x", "y"]),
            "O": lambda: self.pick(["+", "-", "*", "&", "|", "^"]),
            "H": lambda: self.pick(["<<", ">>", ">>>"]), "Q": lambda: self.pick(["/", "%"]),
            "E": lambda: self.pick(["<", "<=", ">", ">=", "==", "!="])}
        first, *rest = self.pick(templates).split("$")
        return first + "".join(makers[part[0]]() + part[1:] for part in rest)

    def pick(self, choices: Iterable[object]) -> str:
        return str(self.random.choice(list(choices)))

    def rare(self) -> str:
        period = self.random.randint(40, 300)
        return f"round % {period} == {period - 1}"

    def index(self) -> str:
        return self.fill("$K", "$K", "$K + $N", "($V & 7)", "$N", "23 - $K", "2 * $K",
                         "$K + i2 / 4",
                         "($R ? $C : $K)", "($V >>> 1) % 9", "$V & (a.length - 1)", depth=0)

    def int_value(self, depth: int) -> str:
        if depth <= 0:
            return self.fill("$V", "$V", "$K", "$C", "$N", "$B.n", "$A[$X]", "bytes[$X]", "x.small",
                             "two[0]", "two[1]", "p.left()", "$A.length", "Programs.shared",
                             depth=0)
        return self.fill(
            "$I", "($I $O $I)", "($I $O $I)", "($I $O $C)", "($I $H $I)", "($I $H $N)", "(-$I)",
            "($I $Q $N)", "($I $Q ($C | 1))", "($I $Q ($R ? 0 : $I | 1))", "((byte) $I)",
            "((char) $I)", "((short) $I)", "((int) $L)", "((int) $D)", "($T ? $I : $I)",
            "Math.min($I, $I)", "Math.max($I, $C)", "Math.abs($I)", "Integer.rotateLeft($I, $I)",
            "Long.bitCount($L)", "Long.compare($L, $L)", "Integer.numberOfLeadingZeros($I)",
            "$B.weigh($I)", "x.bump($I)", "((Crate) y).weigh($I)", "Integer.valueOf($I).intValue()",
            "((IntUnaryOperator) v -> v $O round).applyAsInt($I)",
            *[f"(int) {callee}(round, $I)" for callee in self.callees], depth=depth)

    def long_value(self, depth: int) -> str:
        if depth <= 0:
            return self.fill("l0", "((long) $V)", "p.right()", "x.wide", "($C * 0x100000001L)",
                             depth=0)
        return self.fill("((long) $I)", "($L $O $L)", "($L $H $I)", "($L $Q $N)",
                         "($L $Q ($C | 1L))",
                         "((long) $D)", "Math.min($L, $L)", "Long.reverseBytes($L)", depth=depth)

    def double_value(self, depth: int) -> str:
        if depth <= 0:
            return self.fill("d0", "((double) f0)", "($C / 4.0)", "($R ? Double.NaN : d0)", depth=0)
        return self.fill("((double) $I)", "((double) (float) $L)", "($D + $D)", "($D * $D)",
                         "($D - $D)",
                         "($D $Q $D)", "($D / 4)", "Math.sqrt($D)", "Math.max($D, $D)", "(-$D)",
                         depth=depth)

    def test(self, depth: int) -> str:
        simple = ["($I $E $I)", "($V $E $C)", "($K $E $N)", "(($V & $N) == 0)", "($R)", "(x == y)",
                  "($B instanceof Crate)", "(x.link == null)", "($L $E $L)", "($D $E $D)"]
        compound = ["($T && $T)", "($T || $T)", "(!$T)"] if depth > 0 else []
        return self.fill(*simple, *compound, depth=depth)

    def loop(self, depth: int) -> str:
        self.name_count += 1
        k = f"k{self.name_count}"
        shape = self.fill(
            "for (int # = 0; # < $N + 9; #++) @", "for (int # = 0; # < $A.length - 13; #++) @",
            "for (int # = i2 % 16; # <= 20; # += 2) @", "for (int # = 22; # >= i2 % 16; #--) @",
            "for (int # = 0; # < ($R ? 40 : 10); #++) @", "for (int # = 21; # > 0; # -= 3) @",
            "{ int # = i2 % 8; do @ while (++# < 11); }", "for (int # = 0; # < 23; #++) @",
            "for (int # = 0; # < two.length; #++) @", "for (int # = $N; # >= 9; #--) @",
            "for (int # = Integer.MAX_VALUE - 19; # > 0 && # < Integer.MAX_VALUE; # += 2) @",
            depth=0)
        self.counters.append(k)
        body = self.fill("$S", "$S", "$S", "{ $S if ($T) break; }", "{ if ($T) continue; $S }",
                         depth=depth)
        self.counters.pop()
        return shape.replace("#", k).replace("@", body)

    def statement(self, depth: int) -> str:
        kind = self.random.random()
        if depth > 0 and kind < 0.2 and len(self.counters) < 2:
            return self.loop(depth)
        if depth > 0 and kind < 0.45:
            self.name_count += 1
            return self.fill(
                "if ($T) $S", "if ($T) $S else $S", "if ($R) $S", "synchronized ($B) $S",
                f"try $S catch (RuntimeException e{self.name_count}) $S",
                "try $S finally { $V++; }",
                f"try {{ $S if ($T) throw new Failure(); }} catch (Failure e{self.name_count}) $S",
                "switch ($I & 7) { case 0: $S case 1: case 5: $S break; case 3: break;"
                " default: $S }",
                depth=depth)
        return self.fill(
            "$V = $I;", "$V $O= $I;", "$V += $A[$X];", "l0 $O= $L;", "d0 = $D;",
            "f0 += (float) $D;",
            "$A[$X] = $I;", "$A[$X] += $K;", "bytes[$X] = (byte) $I;", "two[0] += $I;",
            "two[1] = $I;",
            "two[$K & 1] = $I;",
            "$B.n = $I;", "x.small += $I;", "x.wide = $L;", "x = new Box($I);", "x.link = y;",
            "if ($R) y = new Barrel($I);", "if ($R) y = x.link;", "if ($R) Programs.escaped = x;",
            "if ($T) y = x;", "p = p.plus(new Pair($I, $L));", "if ($T) p = new Pair($I, l0);",
            "Programs.shared += $I;", "Programs.escaped.n++;", "$B.bump(1); $B.bump(2);",
            depth=self.random.randint(1, 3))

    def block(self, depth: int) -> str:
        statements = [self.statement(depth) for _ in range(self.random.randint(1, 3))]
        return "{\n" + "\n".join(statements) + "\n}"

    def method(self, name: str, depth: int, length: int) -> str:
        body = "\n".join(self.statement(depth) for _ in range(length))
        return f"static long {name}(int round, int seed) {{{PROLOGUE}{body}{EPILOGUE}}}\n"

    def program(self, name: str) -> str:
        helper = self.method("helper", 1, 2)
        self.callees = ["helper"]
        main = self.method("run", 3, self.random.randint(2, 7))
        return f"class {name} {{\n{helper}{main}}}\n"


def source(seeds: range) -> str:
    """Programs.java, which runs a program for each seed, and prints a line for each."""
    reports = "".join(f'report("seed {seed}", r -> P{seed}.run(r, {seed}));\n' for seed in seeds)
    programs = "".join(Generator(seed).program(f"P{seed}") for seed in seeds)
    return SUPPORT.replace("REPORTS", reports) + programs
