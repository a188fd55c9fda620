"""A seeded generator of Java programs that give an optimizer something to get wrong.

A program is one class, which generated/Programs.java runs for many rounds. These mostly take the
same paths, so that code is compiled on a narrow profile, and then now and again another: an index
leaves its array, a reference is null, a receiver has a new class. Its method `run` has all kinds of
statement, and `sweep` has the simple loops that can be vectorized. `guard` comes from
random_guards.py, and `access` from random_accesses.py. What it computes never depends on the VM.

    python3 random_programs.py SEED    prints that program
"""

import sys

from random_accesses import Accesses
from random_guards import Guards
from templates import Makers, Templates

INTS = ["i0", "i1", "i2", "i3"]
EDGES = [0, 1, -1, 2, 3, 7, 8, 10, 31, 32, 33, 255, 256, -128, 65535, 2**31 - 1, -2**31, 2**31 - 2]

ELEMENTS = ["byte", "short", "char", "int", "int", "int", "long", "long", "float", "double"]

# The type of a new object #, how it is made, what can be done with it, and how it escapes.
ESCAPING = [
    ("Box", "new Crate($I)",
     ["#.n += $I;", "$V += #.n + #.stamp;", "#.wide = l0++;", "#.link = x;", "#.stamp = $V;",
      "$V += Programs.escaped == # ? 1 : 2;", "$V += # == y ? 3 : #.weigh(2);", "#.bump(1);"],
     ["Programs.escaped = #;", "y = #;", "x.link = #;", "Programs.escaped = #; x.link = #;"]),
    ("int[]", "new int[] {$I, $V}",
     ["#[0] += $I;", "$V ^= #[1] + #.length;", "$V += #[$R ? 2 : 0];", "$V += # == two ? 1 : 2;"],
     ["two = #;", "x.held = #;", "#[$K & 1]++;"]),
    ("Integer", "(int) $I", ["$V += #;", "$V += #.equals(x.held) ? 1 : 2;"], ["x.held = #;"]),
    ("Pair", "Pair.unlessOdd(p).plus(new Pair($I, l0))", ["$V += #.left();"],
     ["p = #;", "x.held = #;"]),
]

PROLOGUE = """
int i0 = round, i1 = round * 7919 >> 3, i2 = round & 15, i3 = seed; long l0 = round * 0x9e3779b97fL;
double d0 = round / 8.0; float f0 = seed; Pair p = new Pair(i2, l0);
int[] a = new int[24], b = (round & 1) == 0 ? a : new int[round % 97 == 96 ? 9 : 30];
byte[] bytes = new byte[24]; int[] two = {i0, i1}; Box x = new Box(i2), y = new Crate(3);
"""

EPILOGUE = """
return l0 + i0 + 3L * i1 + 5L * i2 + 7L * i3 + Double.hashCode(d0) + Float.hashCode(f0) + p.left()
    + p.right() + two[0] - two[1] + Digest.of(a, bytes) + Digest.of(x) + (x == y ? 1 : 0);
"""


class Generator(Templates):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.counters: list[str] = []
        self.name_count = 0
        self.callees: list[str] = []
        self.element = "int"

    def makers(self, depth: int) -> Makers:
        return {
            "I": lambda: self.int_value(depth - 1), "L": lambda: self.long_value(depth - 1),
            "D": lambda: self.double_value(depth - 1), "T": lambda: self.test(depth - 1),
            "F": lambda: self.float_value(depth - 1), "W": lambda: self.lane_value(depth - 1),
            "Y": self.lane, "S": lambda: self.block(depth - 1), "X": self.index, "R": self.rare,
            "C": lambda: f"({self.pick(EDGES)})", "V": lambda: self.pick(INTS),
            "K": lambda: self.pick(self.counters or ["i2"]), "A": lambda: self.pick(["a", "b"]),
            "N": lambda: str(self.random.randint(1, 13)), "B": lambda: self.pick(["x", "y"]),
            "O": lambda: self.pick(["+", "-", "*", "&", "|", "^"]),
            "H": lambda: self.pick(["<<", ">>", ">>>"]), "Q": lambda: self.pick(["/", "%"]),
            "E": lambda: self.pick(["<", "<=", ">", ">=", "==", "!="])}

    def index(self) -> str:
        return self.fill("$K", "$K", "$K", "$K + $N", "($V & 7)", "$N", "23 - $K", "2 * $K",
                         "$K + i2 / 4", "($R ? $C : $K)", "($V >>> 1) % 9", "$V & (a.length - 1)",
                         depth=0)

    def int_value(self, depth: int) -> str:
        if depth <= 0:
            return self.fill("$V", "$V", "$K", "$C", "$N", "$B.n", "$A[$X]", "bytes[$X]", "x.small",
                             "two[0]", "two[1]", "p.left()", "$A.length", "Programs.shared",
                             "x.letter", "Programs.published", depth=0)
        return self.fill(
            "$I", "($I $O $I)", "($I $O $I)", "($I $O $C)", "($I $H $I)", "($I $H $N)", "(-$I)",
            "($I $Q $N)", "($I $Q ($C | 1))", "($I $Q ($R ? 0 : $I | 1))", "((byte) $I)",
            "((char) $I)", "((short) $I)", "((int) $L)", "((int) $D)", "($T ? $I : $I)",
            "Math.min($I, $I)", "Math.max($I, $C)", "Math.abs($I)", "Integer.rotateLeft($I, $I)",
            "Long.bitCount($L)", "Long.compare($L, $L)", "Integer.numberOfLeadingZeros($I)",
            "$B.weigh($I)", "x.bump($I)", "((Crate) y).weigh($I)", "Integer.valueOf($I).intValue()",
            "((Scale) v -> v $O round).weigh($I)", "((Scale) $B).weigh($I)", "$B.fall($I & 3)",
            "Fixed.ALL[$V & 3].weigh($I)", "$B.check($I)", "((int) $F)", "Float.compare($F, $F)",
            "Math.floorMod($I, $N)", "Math.addExact($I >> 1, $K)", "Integer.reverseBytes($I)",
            "Integer.compareUnsigned($I, $I)", "Long.numberOfTrailingZeros($L)",
            "(switch ($I % 5) { case 0, -1 -> $I; case 2 -> $C; case 4 -> $N; default -> $V; })",
            '"tally".charAt($K % 5)', "new int[$I & 7].length", "two.clone()[$K & 1]",
            "(bytes[$X] & 255)", "((Crate) ($R ? x.link : y)).n",
            "((Scale) ($R ? x.held : (Object) y)).weigh($I)",
            *[f"(int) {callee}(round, $I)" for callee in self.callees], depth=depth)

    def long_value(self, depth: int) -> str:
        if depth <= 0:
            return self.fill("l0", "((long) $V)", "p.right()", "x.wide", "($C * 0x100000001L)",
                             depth=0)
        return self.fill("((long) $I)", "($L $O $L)", "($L $H $I)", "($L $Q $N)",
                         "($L $Q ($C | 1L))", "($L $Q ($R ? 0 : $L | 1))", "($L $O $C)", "(-$L)",
                         "($L $H $C)", "($I & 0xffffffffL)", "($T ? $L : $L)", "((long) $D)",
                         "((long) $F)", "Math.min($L, $L)", "Math.abs($L)", "$B.twice($L)",
                         "Long.reverseBytes($L)", "Long.rotateRight($L, $I)",
                         "Math.multiplyHigh($L, $L)", "Double.doubleToLongBits($D)", depth=depth)

    def float_value(self, depth: int) -> str:
        if depth <= 0:
            return self.fill("f0", "x.share", "($C / 3f)", "($R ? -0f : f0)", depth=0)
        return self.fill("((float) $I)", "((float) $L)", "((float) $D)", "($F + $F)", "($F - $F)",
                         "($F * $F)", "($F $Q $F)", "(-$F)", "Math.min($F, $F)", "Math.abs($F)",
                         "($T ? $F : $F)", depth=depth)

    def double_value(self, depth: int) -> str:
        if depth <= 0:
            return self.fill("d0", "((double) f0)", "($C / 4.0)", "($R ? Double.NaN : d0)", depth=0)
        return self.fill("((double) $I)", "((double) $L)", "((double) $F)", "($D + $D)",
                         "($D - $D)", "($D * $D)", "($D $Q $D)", "($D / 4)", "(-$D)",
                         "($T ? $D : $D)", "Math.sqrt($D)", "Math.max($D, $D)", "Math.floor($D)",
                         "Math.rint($D)", depth=depth)

    def test(self, depth: int) -> str:
        simple = ["($I $E $I)", "($V $E $C)", "($K $E $N)", "(($V & $N) == 0)", "($R)", "(x == y)",
                  "($B instanceof Crate)", "(x.link == null)", "($L $E $L)", "($D $E $D)",
                  "($F $E $F)", "(i2 $E $N && i2 $E $N)", "(i1 $E $C || i1 $E $C)"]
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
            "for (int # = 0; # < ($R ? 0 : i2 % 4); #++) @", "for (int # = i2 % 16; # < 6; #++) @",
            "for (int # = 0; # < two.length; #++) @", "for (int # = $N; # >= 9; #--) @",
            "for (int # = Integer.MAX_VALUE - 19; # > 0 && # < Integer.MAX_VALUE; # += 2) @",
            "for (long #w = i2 % 4; #w < ($R ? 40L : 22L); #w++) { int # = (int) #w; @ }",
            "for (long #w = 22; #w >= (l0 & 7); #w -= 2) { int # = (int) #w; @ }",
            "for (long #w = 0; #w < 23; #w++)"
            " { int # = (int) java.util.Objects.checkIndex(#w + i2 % 2, $R ? 20L : 24L); @ }",
            "for (long #w = Long.MAX_VALUE - 19; #w > 0 && #w < Long.MAX_VALUE; #w += 2)"
            " { int # = (int) #w & 15; @ }",
            depth=0)
        self.counters.append(k)
        body = self.fill("$S", "$S", "$S", "{ $S if ($T) break; }", "{ if ($T) continue; $S }",
                         f"{{ $S if ($T) break {self.counters[0]}; }}",
                         "{ $S if ($R && $T) return $L; }", depth=depth)
        self.counters.pop()
        return f"{k}: " + shape.replace("#", k).replace("@", body)

    def escape(self, depth: int) -> str:
        """A new object that escapes on some paths, and may be used after they have joined."""
        self.name_count += 1
        kind, make, uses, escapes = self.random.choice(ESCAPING)
        shape = self.pick([
            "~ if (@) { ~ ^ ~ } else { ~ }", "if (@) { ^ ~ }", "if (@) { ~ ^ } ~",
            "if (@) { ^ } else if (@) { ~ ^ ~ } else { ~ }", "if (@) { if (@) { ^ } ~ }",
            "~ if (@) { ^ $S ~ }", "for (int #k = 0; #k < 3; #k++) { ~ if (@) { ^ ~ break; } }",
            "for (int #k = 0; #k < 3; #k++) { if (@) { ^ } ~ }",
            "if (@) { try { ^ ~ $V = 9 / ($R ? 0 : 1); } finally { ~ } }",
            "Box #h = new Box(1); #h.held = #; if (@) { Programs.escaped = #h; ~ } else { ~ }",
            "boolean #b = @ && $T; ~ if (#b) { ^ }",
            "Object #o = @ ? null : #; if (#o == null) { ^ } else { ~ }"])
        parts = {"~": uses, "^": escapes, "@": ["round % 5 == 1", "(round + $K) % 7 < 2", "($T)"]}
        body = "".join(self.pick(parts[c]) if c in parts else c for c in shape)
        text = f"{{ {kind} # = {make}; {body} }}".replace("#", f"t{self.name_count}")
        return self.fill(text, depth=depth)

    def confine(self, depth: int) -> str:
        """Locks on objects that have to be allocated, but that other threads can seldom reach."""
        self.name_count += 1
        one = self.pick(["#[$K & 1]", "#[$V & 1]", "#[1].link", "($T ? #[0] : #[1])"])
        uses = ["$V += @.bump($I);", "$V += @.check($I);", "synchronized (@) $S",
                "synchronized (@) { $V += @.check($I); if ($R && Thread.holdsLock(@)) $V++; }",
                "synchronized (@) { synchronized ($B) { @.n += $I; } $V += @.n; }",
                "try { synchronized (@) { $V /= $R ? 0 : 1; } } catch (RuntimeException #e) { $S }",
                "for (int #k = 0; #k < 9; #k++) synchronized (#[#k & 1]) { $V += $A[#k] + @.n; }",
                "if ($R) { Programs.escaped = @; }", "if ($R) { #[0] = x; }", "#[0] = #[1].link;"]
        body = " ".join(self.pick(uses) for _ in range(self.random.randint(1, 3)))
        text = ("{ Box[] # = {new Box($I), new Box(2)}; #[1].link = new Box($V); "
                + body.replace("@", one) + " $V += #[$K & 1].n; }")
        return self.fill(text.replace("#", f"c{self.name_count}"), depth=depth)

    def statement(self, depth: int) -> str:
        kind = self.random.random()
        if depth > 0 and kind < 0.2 and len(self.counters) < 2:
            return self.loop(depth)
        if depth > 0 and kind > 0.88:
            return self.escape(1)
        if depth > 0 and kind > 0.84:
            return self.confine(1)
        if depth > 0 and kind < 0.45:
            self.name_count += 1
            return self.fill(
                "if ($T) $S", "if ($T) $S else $S", "if ($R) $S", "synchronized ($B) $S",
                f"try $S catch (RuntimeException e{self.name_count}) $S",
                "try $S finally { $V++; }",
                f"try {{ $S if ($T) throw new Failure(); }} catch (Failure e{self.name_count}) $S",
                "switch ($I & 7) { case 0: $S case 1: case 5: $S break; case 3: break;"
                " default: $S }",
                "switch ($I % 300) { case -7: case 1: $S break; case 40: $S case 255: $S }",
                "switch ($R ? $I % 7 : i2 > 1 ? 3 : i2) { case 3: $S break; case 0: case 2: $S"
                " case 4: $V++; case 5: $V ^= 5; case 6: break; default: $S }",
                "switch (round % 200) { case 9: $S case 13: $V++; break; case 38: $V--; case 60: $S"
                " case 160: case 199: break; default: $S }",
                f"for (long j{self.name_count} = l0 & 3; j{self.name_count}++ < 6; ) $V += $I;",
                depth=depth)
        return self.fill(
            "$V = $I;", "$V $O= $I;", "$V += $A[$X];", "l0 $O= $L;", "d0 = $D;", "f0 = $F;",
            "$A[$X] = $I;", "$A[$X] += $K;", "bytes[$X] = (byte) $I;", "two[0] += $I;",
            "two[1] = $I;", "two[$K & 1] = $I;", "System.arraycopy($A, $X, a, $N, $K % 4);",
            "x.letter -= $I;", "x.share = $F;", "Programs.published = $I;",
            "{ Box[] row = $R ? new Crate[2] : new Box[2]; row[$V & 1] = x; x.link = row[1]; }",
            "$B.n = $I;", "x.small += $I;", "x.wide = $L;", "x = new Box($I);", "x.link = y;",
            "if ($R) y = new Barrel($I);", "if ($R) y = x.link;", "if ($R) Programs.escaped = x;",
            "if ($T) y = x;", "p = p.plus(new Pair($I, $L));", "if ($T) p = new Pair($I, l0);",
            "x = new Box($B.check($I), new Box($I, y));", "y = new Box($T ? $I : 1, new Box($I));",
            "y = new Box(switch ($K) { default -> { try { for (int z = 0; z < round % 3; z++)"
            " $V += $I; } catch (RuntimeException z) { yield 1; } yield 2 + $I; } }, new Box(2));",
            "Programs.escaped = new Box($I, $T ? new Box($I, x) : y);",
            "Programs.shared += $I;", "Programs.escaped.n++;", "$B.bump(1); $B.bump(2);",
            depth=self.random.randint(1, 3))

    def block(self, depth: int) -> str:
        statements = [self.statement(depth) for _ in range(self.random.randint(1, 3))]
        return "{\n" + "\n".join(statements) + "\n}"

    def method(self, name: str, depth: int, length: int) -> str:
        body = "\n".join(self.statement(depth) for _ in range(length))
        return f"static long {name}(int round, int seed) {{{PROLOGUE}{body}{EPILOGUE}}}\n"

    def lane(self) -> str:
        return self.fill("u[k]", "v[k]", "w[k]", "u[k]", "v[k + shift]", "u[k + $N]", "w[k - 1]",
                         depth=0)

    def lane_value(self, depth: int) -> str:
        if depth <= 0:
            return self.fill("$Y", "$Y", "$Y", "$Y", "scalar", "$N", "small[k]", "ints[k]", "k",
                             depth=0)
        if self.element in ("float", "double"):
            return self.fill("$W", "($W + $W)", "($W - $W)", "($W * $W)", "($W / ($Y + 1))",
                             "(-$W)", "Math.abs($W)", "Math.max($W, $W)", "Math.min($W, $W)",
                             "((float) $W)", "Math.fma($Y, $Y, $Y)", "($Y $E $W ? $W : $W)",
                             "(!($Y $E $Y) ? $Y : $N)", "((int) $W)", "((long) $Y)",
                             "Math.rint($W)", "Math.floor($W)", depth=depth)
        return self.fill("$W", "($W $O $W)", "($W $O $W)", "($W $O $C)", "($W $H $N)", "(-$W)",
                         "($W $H round)", "Math.min($W, $W)", "Math.abs($W)", "((short) $W)",
                         "Integer.rotateLeft((int) $W, $N)", "($Y $E $W ? $W : $W)", "($Y $H $C)",
                         "($Y $E $Y && $Y $E $N ? $Y : $N)", "(($Y & 255) $H $N)", "((byte) $W)",
                         "Math.max($Y & 255, $Y & 127)", "((char) $W)", "Long.bitCount($W)",
                         "Integer.reverse((int) $W)", "($W $H $Y)", depth=depth)

    def sweep_loop(self) -> str:
        store = f"$Y = ({self.element}) $W;"
        sums = ["sum += $W;", "sum += $W;"]
        if self.element not in ("float", "double"):
            sums += ["sum $O= $W;", "sum = Math.max(sum, $W);", "if ($Y $E $W) sum++;",
                     "if ($Y $E $Y || $Y < 0) sum $O= $W; else sum -= $Y;",
                     "if (k < v.length - 9 && v[k + 9] > 0) sum += $W;"]
        head = self.fill("int k = 1; k < u.length - 13; k++", "int k = $N; k <= end; k++",
                         "int k = 1 + round % 5; k < end; k++", "int k = end; k > 0; k--",
                         "int j = 0, k = 2; j < end; j++, k++", depth=0)
        body = [self.fill(store, store, self.pick(sums), depth=self.random.randint(1, 3))
                for _ in range(self.random.choice([1, 1, 2, 3]))]
        return f"for ({head}) {{ {' '.join(body)} }}\n"

    def sweep(self) -> str:
        """Late rounds overlap the arrays, and run past their ends."""
        element = self.element = self.pick(ELEMENTS)
        wide = "int" if element in ("byte", "short", "char") else element
        fresh = f"Fresh.{element}s(round)"
        loops = "".join(self.sweep_loop() for _ in range(self.random.randint(1, 2)))
        return f"""public long sweep(int round) {{
{element}[] u = {fresh}, v = round % 8 == 7 ? u : {fresh}, w = round > 40 ? v : {fresh};
{self.pick(["byte[] small = Fresh.bytes(round)", "char[] small = Fresh.chars(round)"])};
int[] ints = Fresh.ints(round);
int end = round == 45 ? 200 : 50 + round, shift = round % 9 - 1; {wide} sum = 1, scalar = round;
{loops}return (({wide.title().replace("Int", "Integer")}) sum).hashCode();
}}
"""

    def program(self, seed: int) -> str:
        helper = self.method("helper", 1, 2)
        self.callees = ["helper"]
        main = self.method("main", 3, self.random.randint(2, 7))
        guards = Guards(f"guards {seed}").members()
        accesses = Accesses(f"accesses {seed}").members()
        return (f"class P{seed} implements Program {{\n{helper}{main}{self.sweep()}"
                f"{guards}{accesses}public long run(int round) {{ return main(round, {seed}); }}"
                "\n}\n")


def source(seeds: range) -> str:
    return ("import java.nio.*;\nimport java.util.Objects;\n"
            + "".join(Generator(seed).program(seed) for seed in seeds))


if __name__ == "__main__":
    print(source(range(int(sys.argv[1]), int(sys.argv[1]) + 1)))
