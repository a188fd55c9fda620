"""jlink and jpackage in a home of each JDK make images that run Tally."""

import subprocess

from support import ROOT
from test_shipping import ShippingTest


class Images(ShippingTest):
    timeout_s = 600

    def check(self, version: str) -> None:
        jdk = subprocess.check_output([ROOT / "tools/find-jdk", version], text=True).strip()
        self.build_module()
        self.output(self.tally("home", "home", env={"JAVA_HOME": jdk}))
        module = ["--module-path", "module", "--add-modules", "shipped"]
        self.output(self.execute("home/bin/jlink", *module, "--disable-plugin", "tally",
                                 "--output", "stock"))
        main = ["-m", "shipped/shipped.Main"]
        self.assertNotIn("Tally", self.output(self.execute("stock/bin/java", *main)))
        self.output(self.tally("home", "--image", "stock"))
        self.assert_runs(self.folder / "stock", "stock/bin/java", *main)

        self.output(self.execute("home/bin/jpackage", "--type", "app-image", "--name", "app",
                                 *module, *main))
        self.output(self.tally("cache", "train", "app/lib/runtime", "app/bin/app"))
        moved = (self.folder / "app").rename(self.folder / "moved")
        self.assert_runs(moved / "lib/runtime", moved / "bin/app",
                         shipped="the application's is used")

    def test_17(self) -> None:
        self.check("17")

    def test_21(self) -> None:
        self.check("21")

    def test_25(self) -> None:
        self.check("25")
