"""Stale words in the VM's C frames keep no object alive. See docs/frameclear.md."""

import re
import shutil
from collections import defaultdict
from pathlib import Path

from support import BUILD, TALLY, TallyTest

LIBJVM = BUILD / "lib/tally/libjvm.so"

# Each case fills the unused stack with an object's address and drops the object. It then collects
# while some of the VM's frames lie over that part of the stack.
STALE = """
    import java.lang.ref.WeakReference;
    import java.util.concurrent.locks.LockSupport;

    public class Stale {
        interface Action { void run() throws Exception; }

        static volatile WeakReference<Object> dropped;
        static volatile boolean released;
        static final Object LOCK = new Object();

        static int smear(Object a, int depth) {
            Object b = a, c = a, d = a, e = a, f = a, g = a, h = a, i = a, j = a, k = a, l = a;
            if (depth > 0) smear(a, depth - 1);
            return b == c && d == e && f == g && h == i && j == k && l == a ? 1 : 0;
        }

        static void drop() {
            Object object = new byte[1000];
            dropped = new WeakReference<>(object);
            smear(object, 400);
        }

        public static void collect() { System.gc(); }

        static class First { static { collect(); } static void touch() {} }
        static class Second { static { collect(); } static void touch() {} }

        static class Loader extends ClassLoader {
            @Override protected Class<?> loadClass(String name, boolean resolve) {
                collect();
                return Stale.class;
            }
        }

        /** The first round links and compiles, which would overwrite the stale words. */
        static void check(String name, Action first, Action second) throws Exception {
            first.run();
            drop();
            second.run();
            System.out.println(name + (dropped.refersTo(null) ? " collected" : " kept"));
        }

        static void check(String name, Action action) throws Exception {
            check(name, action, action);
        }

        /** Collects while another thread, which dropped the object, is blocked in the VM. */
        static void checkBlocked(String name, Action block) throws Exception {
            for (int round = 0; round < 2; round++) {
                dropped = null;
                released = false;
                Thread thread = new Thread(() -> {
                    drop();
                    try {
                        while (!released) block.run();
                    } catch (Exception interrupted) {
                        return;
                    }
                });
                thread.start();
                while (dropped == null || thread.getState() == Thread.State.RUNNABLE)
                    Thread.sleep(1);
                collect();
                if (round == 1)
                    System.out.println(name + (dropped.refersTo(null) ? " collected" : " kept"));
                released = true;
                thread.interrupt();
                thread.join();
            }
        }

        public static void main(String[] args) throws Exception {
            var method = Stale.class.getMethod("collect");
            Loader[] loaders = {new Loader(), new Loader()};
            check("directly", Stale::collect);
            check("reflection", () -> method.invoke(null));
            check("initializer", () -> First.touch(), () -> Second.touch());
            check("loader", () -> Class.forName("Stale", false, loaders[0]),
                  () -> Class.forName("Stale", false, loaders[1]));
            check("stack-walk", () -> StackWalker.getInstance().walk(frames -> {
                collect();
                return null;
            }));
            checkBlocked("sleep", () -> Thread.sleep(Long.MAX_VALUE));
            checkBlocked("park", LockSupport::park);
            checkBlocked("wait", () -> { synchronized (LOCK) { LOCK.wait(); } });
        }
    }
"""
CASES = 8


class StaleWords(TallyTest):
    def kept(self, tally: Path) -> list[str]:
        output = self.output(self.execute(tally, "-Xtally:tier=baseline", "Stale"))
        verdicts = dict(line.split() for line in output.splitlines())
        self.assertEqual(len(verdicts), CASES)
        return [case for case, verdict in verdicts.items() if verdict != "collected"]

    def tally_without_clearing(self) -> Path:
        """A copy in which every function that frameclear has patched clears nothing."""
        copy = self.folder / "copy"
        for file in (TALLY, LIBJVM):
            (copy / file.relative_to(BUILD)).parent.mkdir(parents=True)
            shutil.copy(file, copy / file.relative_to(BUILD))
        code = bytearray(LIBJVM.read_bytes())
        listing = self.output(self.execute("objdump", "-dwF", LIBJVM))
        entries = re.findall(r">.*File Offset: 0x(\w+)\):\n +\w+:\t([\w ]+?) *\t"
                             r".*(?:call .*<(?:frameclear_|__fentry__)|andq .*%riz)", listing)
        self.assertGreater(len(entries), 500)
        for offset, instruction in entries:
            start, length = int(offset, 16), len(instruction.split())
            code[start:start + length] = b"\x90" * length
        (copy / LIBJVM.relative_to(BUILD)).write_bytes(code)
        return copy / TALLY.relative_to(BUILD)

    def test_they_keep_objects_only_without_clearing(self) -> None:
        self.compile("Stale", STALE)
        self.assertEqual(self.kept(TALLY), [])
        self.assertGreaterEqual(len(self.kept(self.tally_without_clearing())), CASES / 2)

    def test_stats(self) -> None:
        self.compile("A", "class A { public static void main(String[] a) { System.gc(); } }")
        stats = self.tally("-Xtally:stats", "A").stderr
        figures = {name: float(value)
                   for name, value in re.findall(r"frame clearing: (.*): ([\d.]+)\n", stats)}
        hits, misses = figures["cache hits"], figures["cache misses"]
        self.assertGreater(misses, 0)
        self.assertAlmostEqual(figures["hit ratio"], hits / (hits + misses), places=3)
        self.assertGreater(figures["bytes cleared"], 0)
        self.assertLess(figures["functions skipped"], figures["prologues decoded"] / 100)

    def test_a_normal_run_decodes_next_to_nothing(self) -> None:
        report = self.tally("-version", env={"FRAMECLEAR_STATS": "brief"}).stderr
        (misses,) = re.findall(r"misses +(\d+)", report)
        self.assertLess(int(misses), 10)


class Coverage(TallyTest):
    def reaching(self) -> dict[str, str]:
        """The code of each function that can reach a collection. Its key is "ADDRESS <name>", as
        static functions may share a name."""
        listing = self.output(self.execute("objdump", "-d", "--no-show-raw-insn", LIBJVM))
        bodies = dict(re.findall(r"^0*(\w+ <.*>):\n((?:.+\n)*)", listing, re.MULTILINE))
        callers = defaultdict(set)
        for function, body in bodies.items():
            for callee in re.findall(r"(?:call|j\w+) +(\w+ <[^+>]*>)", body):
                callers[callee].add(function)
        # No C frame is scanned unless a call from it has led to thread_link_segment. The `_now`
        # and `_guess` functions of resolve.h share code with those that load, but never
        # load or throw.
        found = [function for function in callers if "<thread_link_segment>" in function]
        for function in found:
            found += {caller for caller in callers[function] - set(found)
                      if not re.search(r"<(resolve|select)_\w+_(now|guess)\b", caller)}
        self.assertGreater(len(found), 300)
        return {function: bodies[function] for function in found}

    def test_what_can_reach_a_collection_is_cleared(self) -> None:
        listing = self.output(self.execute(BUILD / "bin/frameclear-patch", "--list", LIBJVM))
        frames = dict(line.split(maxsplit=1) for line in listing.splitlines())
        skipped = [name for name, size in frames.items() if not size.isdigit()]
        self.assertLess(len(skipped), len(frames) / 100, skipped)
        names = {name.split()[1].strip("<>").removesuffix(".cold") for name in self.reaching()}
        self.assertEqual(names - frames.keys(), set(), "add their files to src/CMakeLists.txt")

    def test_so_are_its_variable_length_arrays(self) -> None:
        addresses = re.findall(r"(\w+):\s+sub +%\w+,%rsp", "".join(self.reaching().values()))
        places = self.output(self.execute("addr2line", "-e", LIBJVM, *addresses, "0"))
        lines = [(BUILD / path).read_text().splitlines()[int(number) - 1].strip()
                 for path, number in re.findall(r"^(.*\.[ch]):(\d+)", places, re.MULTILINE)]
        self.assertGreater(len(lines), 3)
        self.assertEqual([line for line in lines if "CLEARED_ARRAY" not in line], [])
