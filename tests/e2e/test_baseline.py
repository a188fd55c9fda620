"""The size of baseline code stays in proportion to the bytecode."""

import re

from support import TallyTest


class CodeSize(TallyTest):
    def code_bytes(self, count: int) -> int:
        """Of a subroutine that has `count` callers, and as many ways out."""
        exits = "".join(f"iload_1\nsipush {n}\nif_icmpne Next{n}\nret 2\nNext{n}:\n"
                        for n in range(count))
        calls = "jsr Subroutine\niinc 1 1\n" * count
        source = self.write("Rets.j", f"""
            .class public Rets
            .super java/lang/Object
            .method public static main([Ljava/lang/String;)V
            .limit stack 2
            .limit locals 3
            iconst_0\nistore_1\n{calls}iload_1\nsipush {count}\nisub
            invokestatic java/lang/System/exit(I)V
            return
            Subroutine:\nastore_2\n{exits}aconst_null\nathrow
            .end method
            """)
        self.output(self.execute("jasmin", source))
        outcome = self.tally("-Xverify:none", "-Xtally:stats,tier=baseline", "Rets")
        self.output(outcome)
        return int(re.search(r"baseline: bytes of instructions: (\d+)", outcome.stderr)[1])

    def test_many_rets_for_many_callers(self) -> None:
        self.assertLess(self.code_bytes(1000) - self.code_bytes(1), 1000 * 300)
