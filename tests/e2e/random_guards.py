"""Generated loops whose loads, divisions and static fields are safe only behind a test.

The values that are tested stay the same throughout a loop, so that an optimizer is tempted to move
their uses out of it, and now and again they are ones on which such a use would crash.
"""

from dataclasses import dataclass

from templates import Makers, Templates


@dataclass(frozen=True)
class Hazard:
    """Any of the tests makes it safe to set `q` to any of the values, and then to use it."""
    type: str
    tests: list[str]
    values: list[str]
    uses: list[str]


BOX_USES = ["sum += q.n;", "sum += q.link.n;", "sum += q.wide + q.link.link.small;", "q.n += k;",
            "sum += q.weigh(k);", "sum += q.getClass() == Crate.class ? 2 : k;"]

HAZARDS = [
    Hazard("Box", ["o instanceof Box", "Box.class.isInstance(o)", "Zoo.BOXES[k & 1].isInstance(o)",
                   "o != null && o.getClass() == Box.class", "o instanceof Crate",
                   "o != null && Box.class.isAssignableFrom(o.getClass())",
                   "o instanceof Scale && !(o instanceof Fixed)"],
           ["(Box) o", "Box.class.cast(o)"], BOX_USES),
    Hazard("Box", ["z != null", "z instanceof Crate", "Zoo.KINDS[k & 3].isInstance(z)",
                   "Zoo.BOXES[k & 1].isInstance(z)", "z == Zoo.FIRST", "Objects.nonNull(z)"],
           ["z"], BOX_USES),
    Hazard("Box", ["Zoo.FIRST.spare != null", "Zoo.KINDS[k & 3].isInstance(Zoo.FIRST.spare)"],
           ["Zoo.FIRST.spare"], BOX_USES),
    Hazard("int[]", ["o instanceof int[]", "Zoo.INT_ARRAYS[k & 1].isInstance(o)",
                     "o != null && o.getClass() == int[].class"],
           ["(int[]) o"], ["sum += q.length;", "sum += q[2];", "sum += q[k & 3];", "q[1] += k;"]),
    Hazard("Object[]", ["o instanceof Object[]", "o instanceof Box[]"], ["(Object[]) o"],
           ["sum += ((Box) q[1]).n;", "q[0] = Zoo.FIRST;",
            "sum += q[1] instanceof Crate ? 1 : 2;"]),
    Hazard("Class<?>", ["o instanceof Class", "o == Box.class"], ["(Class<?>) o"],
           ["sum += q.isInstance(z) ? 1 : 2;", "sum += q.isInterface() ? 3 : 4;",
            "sum += q.getSuperclass() == null ? 5 : 6;"]),
    Hazard("int", ["m >= 0 && m < a.length", "(m & ~7) == 0", "m >= 0 && m < (k & 7)", "m == k % 8",
                   "Integer.compareUnsigned(m, 8) < 0", "m >>> 3 == 0"],
           ["m", "m & 7", "m % 8", "Math.abs(m)", "Math.min(m, 7)", "(byte) m"],
           ["sum += a[q];", "sum += Zoo.TABLE[q];", "sum += Zoo.ROW[q].n;", "a[q] ^= k;"]),
    Hazard("int", ["d != 0", "d > 0", "d > (k & 3)", "(d & 1) == 1", "d < 0 || d > (k & 1)"],
           ["d"], ["sum += m / q;", "sum += m % q;", "sum += (m * 3L) / q;", "sum += k / q;",
                   "sum += Integer.MIN_VALUE / q;", "sum += Math.floorMod(m, q);"]),
    Hazard("int", ["round > $N * 20", "$R", "round > 150 && k == 2"], ["k"],
           ["sum += Late.LIMIT + Programs.shared;", "sum += Programs.shared + Late.uses++;",
            "sum += Late.twice(q);", "sum += new Late().stamp + Programs.shared;"]),
]

# In each, @ is a test, # sets q, and ~ uses it.
SHAPES = [
    "$L { if (@) { # ~ } }", "$L { if (!(@)) continue; # ~ }", "$L { if (!(@)) break; # ~ ~ }",
    "$L { if ($T && (@)) { # ~ } }", "$L { if ((@) || (@)) { # ~ } }",
    "$L { if ($T ? (@) : (@)) { # ~ } }", "$L { boolean ok = @; sum += k; if (ok) { # ~ } }",
    "$L { if ($T) { if (!(@)) continue; # sum++; } else { if (!(@)) continue; # sum--; } ~ }",
    "$L { if ($T) { if (!(@)) continue; # sum++; } else { if (!(@)) continue; # sum--; } ~ }",
    "$L { switch (k % 3) { case 0: if (!(@)) continue; break; case 1: if (@) break; continue;"
    " default: if (!(@)) continue; sum++; } # ~ }",
    "$L { if (@) for (int j = 0; j < 3 + (n & 1); j++) { # ~ } }",
    "$L { for (int j = (@) ? 5 : 0; j > 0; j--) { # ~ } }",
    "for (int k = 0; k < n && (@); k++) { # ~ }",
    "$L { try { # ~ } catch (RuntimeException e) { sum ^= k; if ($T) break; } }",
    "$L { Programs.shared += k; # ~ }",
]

LOOPS = ["for (int k = 0; k < n; k++)", "for (int k = n; k > 0; k--)",
         "for (int k = 0; k < 20; k++)", "for (int k = 1; k <= n; k += 2)"]


class Guards(Templates):
    def makers(self, depth: int) -> Makers:
        return {"L": lambda: self.pick(LOOPS), "R": self.rare, "O": self.sometimes,
                "N": lambda: str(self.random.randint(1, 13)),
                "T": lambda: self.fill("(k & 1) == 0", "k % 3 != 1", "k > 2", "(round & 2) == 0",
                                       "(sum & 4) == 0")}

    def sometimes(self) -> str:
        """Either so often that the profile knows of it, or so seldom that it does not."""
        period = self.random.randint(3, 11)
        return self.pick([f"round % {period} == 1", f"round % {period} == 2", self.rare()])

    def loop(self) -> str:
        hazard = self.random.choice(HAZARDS)
        parts = {"@": hazard.tests, "#": [f"q = {value};" for value in hazard.values],
                 "~": hazard.uses}
        text = "".join(self.pick(parts[c]) if c in parts else c for c in self.pick(SHAPES))
        return self.fill(f"{{ {hazard.type} q; {text} }}\n")

    def late_class(self) -> str:
        """Its initializer has an effect, may fail, and makes code hot that reads its fields."""
        return self.fill("""static class Late {
static final int LIMIT; static int uses; int stamp = uses++;
static { for (int i = 0; i < 100; i++) uses += limits(i & 7); Programs.shared += 1000 + uses;
if ($N == 1) throw new Failure(); LIMIT = $N; uses += limits(5); }
static int twice(int x) { return 2 * x + LIMIT; } }
static int limits(int n) { int sum = 0; $L sum += Late.LIMIT + k; return sum; }
""")

    def members(self) -> str:
        loops = "".join(self.loop() for _ in range(self.random.randint(1, 3)))
        usual = self.fill("Zoo.FIRST", "Zoo.ROW[round & 7]", "Zoo.TABLE", "Zoo.ROW",
                          "Zoo.ANY[round % Zoo.ANY.length]", "Zoo.ANY[round % Zoo.ANY.length]")
        return (self.late_class() if "Late" in loops else "") + self.fill(f"""\
static long guards(int round, Object o, Box z, int[] a, int m, int d, int n) {{ long sum = 0;
{loops}return sum; }}
public long guard(int round) {{ Zoo.FIRST.spare = $O ? null : Zoo.ROW[1];
return guards(round, $O ? Zoo.ANY[round / 3 % Zoo.ANY.length] : {usual},
$O ? null : Zoo.ROW[round & 3], Zoo.TABLE, $O ? Zoo.WILD[round / 3 & 3] : round & 7,
$O ? 0 : round % 9 - 1 | 1, $O ? 0 : 9 + $N); }}
""")
