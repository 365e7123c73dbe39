"""The real Codex, with the hooks that `install --host codex` wrote."""

import codex
from case import ClientCase
from codex import patch, say, shell
from harness import Reply


def briefings(request: list[str]) -> list[str]:
    return [text for text in request if text.startswith("hookctl:")]


class Codex(ClientCase):
    def setUp(self) -> None:
        super().setUp()
        self.hookctl("install", "--host", "codex")

    def test_a_compaction_counts_once_and_is_briefed_whole(self) -> None:
        # More bytes than Codex passes on, in fewer characters than the budget.
        prompt = "Never touch the vendor folder. " + "이 문장을 그대로 번역해 주세요. " * 300
        replies = [
            patch("*** Update File: app.txt", "@@", "-one", "+two"),
            shell("exit 3", fills_context=True),
            say("A summary."),
            say("Done."),
        ]
        requests = codex.run(self.lab, prompt, replies)
        [briefing] = briefings(requests[-1])
        for part in ("Never touch the vendor folder.", "app.txt", "/c_2/"):
            self.assertIn(part, briefing)
        self.assertNotIn("truncated", briefing)
        self.assertLessEqual(len(briefing.encode()), 10_000)
        self.assertEqual(len(self.events("--kind", "compaction_detected")), 1)

    def test_work_passes_from_one_host_to_the_other_and_back(self) -> None:
        self.hookctl("install")
        self.lab.run(["Plan the glossary."], [Reply("It needs one file.")])
        replies = [patch("*** Add File: glossary.md", "+cycle"), say("Added the glossary.")]
        requests = codex.run(self.lab, "Write the glossary.", replies)
        self.assertIn("Plan the glossary.", briefings(requests[0])[0])
        run = self.lab.run(["Where were we?"])
        self.assertIn("glossary.md", self.briefing(run, run.main[0]))
