"""The real Codex, with the hooks that `install --host codex` wrote."""

import re

import codex
from case import ClientCase
from codex import call, patch, say, shell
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

    def test_a_live_session_and_its_imported_rollout_are_told_alike(self) -> None:
        self.lab.sh("mkdir api; echo 'Always write haiku.' > AGENTS.md")
        test = "import unittest\nclass T(unittest.TestCase):\n  def test_retry(self): self.fail()\n"
        (self.lab.project / "api/test_upload.py").write_text(test)
        late = "sleep 1; python3 -B -m unittest"
        replies = [
            patch("*** Update File: app.txt", "@@", "-one", "+two"),
            call("spawn_agent", "multi_agent_v1", message="Find the cause", task_name="cause"),
            # It outlasts its wait and is never polled, so no hook reports its end.
            call("exec_command", cmd=late, workdir="api", yield_time_ms=250, login=False),
            shell("sleep 8; exit 3", fills_context=True),
            say("A summary."),
            say("One test fails."),
        ]
        codex.run(self.lab, "Make uploads retry. Never touch the vendor folder.", replies)
        [session] = {event["session_id"] for event in self.events()}

        def told() -> list[str]:
            texts = [
                self.hookctl("brief", "--session", session, "--source", "compact"),
                self.hookctl("brief"),
                self.hookctl("show", session, "--conversation"),
            ]
            return [re.sub(r"#\d+|\d\d:\d\d|s_\S+/t_\d+", "", text) for text in texts]

        live, recorded = told(), len(self.events())
        for part in ("test_retry", "cd api", codex.REPORT, "Never touch the vendor folder."):
            self.assertIn(part, live[0])
        self.assertNotIn("haiku", "".join(live))
        self.hookctl("import")
        self.assertEqual(len(self.events()), recorded)
        self.lab.sh("rm -r ~/.local/share/hookctl")
        self.hookctl("import")
        self.assertEqual(told(), live)
