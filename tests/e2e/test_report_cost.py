"""The metric `cost` in reports and diffs, on profiles that the tests make."""

import json

from profiles import TOTAL, Profile, ProfileTest, till
from support import Outcome


def costed(work: int = 3000, memory: int = 1000, model: str = "1") -> Profile:
    profile = till(cost_model=model)
    profile.site(2, 9, cost=work + memory, cost_work=work, cost_memory=memory)
    return profile.record("counter", "program", "cost_model", "load", 1, memory)


class Cost(ProfileTest):
    def diff(self, old: Profile, new: Profile, *options: str) -> Outcome:
        return self.tally("diff", self.save(old, "old"), self.save(new, "new"), *options)

    def assert_refused(self, outcome: Outcome, cause: str) -> None:
        self.assertEqual((outcome.returncode, outcome.stdout), (1, ""))
        self.assertIn(cause, outcome.stderr)

    def test_a_report_leads_with_cost(self) -> None:
        text = self.report(costed())
        self.assertIn("cost model 1", text)
        self.assertRegex(text, r"metric\n +4,000 +0  cost\n")
        self.assertRegex(text, r"cost +share +cost_work +cost_memory +method\n +4,000 .* shop.Till")
        self.assertEqual(self.report_json(costed())["totals"]["cost"], 4000)
        self.assertRegex(self.report(costed(), "--format", "folded"), r"total\S* 4000\n")

    def test_a_diff_leads_with_cost_and_names_the_part(self) -> None:
        old, new = costed(), costed(work=2000, memory=2400)
        text = self.output(self.diff(old, new))
        self.assertEqual(text.splitlines()[0], "Cost changed by +400 cycles (+10.00%). The part "
                         "that moved most is memory, by +1,400.")
        self.assertRegex(text, r"cost by method and line\n.* shop.Till.total")
        result = json.loads(self.output(self.diff(old, new, "--format", "json")))
        self.assertEqual(result["main_cost_part"], "cost_memory")
        self.assertEqual([method["name"] for method in result["methods"]], [TOTAL])
        self.assertIn("most is memory, by -1,400", self.output(self.diff(new, old)))

    def test_gates(self) -> None:
        for gate, status in [("10%", 0), ("9%", 3), ("cost=9%", 3), ("cost_work=0%", 0),
                             ("cost_memory=100%", 3), ("cost_branches=0%", 0), ("bytecodes=0%", 0)]:
            outcome = self.diff(costed(), costed(work=2000, memory=2400), "--fail-above", gate)
            self.assertEqual(outcome.returncode, status, gate)

    def test_cost_is_not_compared_across_models(self) -> None:
        old, new = costed(), costed(work=1, model="2")
        for options in [], ["--fail-above", "1%"], ["--fail-above=cost=1%"], ["--metric", "cost"]:
            self.assert_refused(self.diff(old, new, *options),
                                "the versions of the cost model differ: '1' in old, '2' in new")
        outcome = self.diff(old, new, "--fail-above", "bytecodes=0%")
        self.assertEqual(outcome.returncode, 0)
        self.assertIn("cost is left out", outcome.stderr)
        self.assertNotIn("cost", outcome.stdout)

    def test_a_profile_without_cost_diffs_as_before(self) -> None:
        for old, new in (till(), costed()), (costed(), till()):
            outcome = self.diff(old, new, "--fail-above", "0%")
            self.assertEqual(outcome.stdout, self.diff(till(), till(), "--fail-above", "0%").stdout)
            self.assert_refused(self.diff(old, new, "--fail-above", "cost=5%"),
                                "it was not counted with --cost")

    def test_a_folder_does_not_mix_models(self) -> None:
        self.save(costed(), "forks/a.tally")
        self.save(till(), "forks/b.tally")
        self.assert_refused(self.tally("report", "forks"), "the cost models of --cost differ")
