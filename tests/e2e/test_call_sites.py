"""The call sites that the VM links without running their bootstrap methods."""

from support import TallyTest

PROGRAM = """
class A {
    record Point(int x, String label) {}

    public static void main(String[] args) {
        java.util.function.IntFunction<Point> make = x -> new Point(x, "of " + args.length + "!");
        System.out.println(make.apply(1).equals(make.apply(1)) + " " + make.apply(2).hashCode());
        System.out.println(make.apply(3).toString());
    }
}
"""
HANDLE_MACHINERY = "java.lang.invoke.LambdaForm"


class Spinning(TallyTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("A", PROGRAM)

    def test_javac_sites_need_no_method_handles(self) -> None:
        self.assert_like_java("A")
        self.assertNotIn(HANDLE_MACHINERY, self.tally("-verbose:class", "A").stdout)

    def test_switched_off_they_run_their_bootstrap_methods(self) -> None:
        self.assertEqual(self.tally("-Xtally:spin=off", "A").stdout, self.tally("A").stdout)
        loaded = self.tally("-Xtally:spin=off", "-verbose:class", "A").stdout
        self.assertIn(HANDLE_MACHINERY, loaded)
