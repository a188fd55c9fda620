"""Generated code that reads and writes the same bytes at different widths and offsets.

It goes through array elements, Unsafe, buffers and VarHandles, to arrays that are new, that never
escape, or that may be the same.
"""

from templates import Makers, Templates

WIDTHS = {"byte": 1, "short": 2, "char": 2, "int": 4, "long": 8}
ARRAY_BYTES = 16


class Accesses(Templates):
    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.is_in_loop = False
        # A few places, so that accesses meet often.
        self.arrays = self.random.sample(["fresh", "fresh", "fresh", "old", "twin"], 2)
        self.near = self.random.randrange(8)

    def makers(self, depth: int) -> Makers:
        return {"V": lambda: self.fill("value", "value * $N", "sum", "~sum", "-1L", "0", "$G"),
                "G": lambda: self.access()[0], "S": lambda: self.statement(depth - 1),
                "N": lambda: str(self.random.randint(1, 13)), "R": self.rare}

    def offset(self, width: int) -> str:
        last = ARRAY_BYTES - width
        fixed = min(last, self.near + self.random.randrange(6))
        moving = ["k", f"k + {min(fixed, last - 7)}"] if self.is_in_loop else []
        return self.pick([fixed, fixed, fixed, fixed // width * width, "at",
                          f"at + {min(fixed, last - 3)}", *moving])

    def access(self) -> tuple[str, str]:
        """An expression that loads, and a statement that stores %s in the same place."""
        kind = self.pick(["byte", *WIDTHS])
        array, offset, name = self.pick(self.arrays), self.offset(WIDTHS[kind]), kind.title()
        value = f"({kind}) (%s)"
        order = self.pick(["BIG", "LITTLE"])
        if kind == "byte":
            ways = [(f"{array}[{offset}]", f"{array}[{offset}] = {value};")] * 2
            name = ""
        else:
            handle = f"Views.{order}_{kind.upper()}S"
            ways = [(f"(({kind}) {handle}.get({array}, {offset}))",
                     f"{handle}.set({array}, {offset}, {value});")]
        buffer = f"ByteBuffer.wrap({array}).order(ByteOrder.{order}_ENDIAN)"
        ways.append((f"{buffer}.get{name}({offset})", f"{buffer}.put{name}({offset}, {value});"))
        wide = self.pick([array, array, "ints", "longs"])
        for place in (f"{wide}, Views.BASE + {offset}",
                      f"box, Views.WIDE + {self.random.randint(0, 8 - WIDTHS[kind])}"):
            ways.append((f"Views.UNSAFE.get{kind.title()}({place})",
                         f"Views.UNSAFE.put{kind.title()}({place}, {value});"))
        ways.append(self.random.choice([
            (f"ints[{self.near // 2}]", f"ints[{self.near // 2}] = (int) (%s);"),
            ("longs[at & 1]", "longs[1] = %s;"), ("box.wide", "box.wide = %s;")]))
        return self.random.choice(ways)

    def statement(self, depth: int) -> str:
        kind = self.random.random()
        if depth > 0 and kind < 0.15 and not self.is_in_loop:
            self.is_in_loop = True
            loop = self.fill("for (int k = 0; k < 8; k++) { $S $S }",
                             "for (int k = at + 4; k >= 0; k--) { $S $S }", depth=depth)
            self.is_in_loop = False
            return loop
        if depth > 0 and kind < 0.3:
            return self.fill("if ((round & 4) == 0) { $S } else { $S }", "if ($R) { $S }",
                             "System.arraycopy(old, at, fresh, $N, 3);", depth=depth)
        if kind < 0.65:
            return self.access()[1] % self.fill("$V")
        return self.fill("sum = sum * 31 + $G;")

    def members(self) -> str:
        body = "\n".join(self.statement(2) for _ in range(self.random.randint(3, 7)))
        end = self.fill("$G", "$G + Views.keep(fresh, ints, longs, box)")
        first, second = self.random.sample([
            f"byte[] fresh = new byte[{ARRAY_BYTES + self.random.choice([0, 0, 1, 300])}];",
            "int[] ints = new int[4]; long[] longs = new long[2]; Box box = new Box(0);"], 2)
        return f"""static long accesses(int round, byte[] old, byte[] twin, int at, long value) {{
long sum = 0; {first} {second}
{body}
return sum * 31 + {end}; }}
public long access(int round) {{ return accesses(round, Views.OLD, round % 3 == 0 ? Views.OLD
: Views.OTHER, round & 3, (round + 1) * 0x9e3779b97f4a7c15L); }}
"""
