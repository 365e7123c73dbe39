"""A session that hooks recorded, and the same session only imported, are the same."""

import json
import re
import shlex
import time

from case import ClientCase, bash
from harness import Reply, summary, tool

ASKING = {"permissions": {"ask": ["Bash"]}}


def without_stamps(text: str) -> list[str]:
    """Event numbers and times differ, and only hooks know the commit and that a session ended."""
    lines = [line for line in text.splitlines() if "/c_" not in line]
    return [re.sub(r"#\d+|\d\d:\d\d(:\d\d)?", "", line) for line in lines]


class LiveEqualsImported(ClientCase):
    def imported(self, *args: str) -> str:
        """Runs hookctl on a second store, which no hook writes to."""
        home = shlex.quote(str(self.lab.home / "imported"))
        return self.lab.sh(f"HOOKCTL_HOME={home} {shlex.join([str(self.binary), *args])}")

    def compare(self) -> str:
        """Checks that both stores tell the same, and returns the conversation."""
        self.imported("import")
        [session] = map(json.loads, self.hookctl("sessions", "--json").splitlines())
        conversation = ["show", session["session_id"], "--conversation"]
        for command in (["brief", "--source", "compact"], conversation):
            live = self.hookctl(*command)
            self.assertEqual(without_stamps(live), without_stamps(self.imported(*command)))
        self.assertIn(": 0 events added", self.hookctl("import"))
        return live

    def test_remarks_failures_and_a_compaction(self) -> None:
        self.hookctl("install")
        write = tool("Write", file_path=str(self.lab.project / "rate.py"), content="RATE = 2\n")
        replies = [
            Reply("The rate is read twice.", bash("cat app.txt")),
            Reply(bash("ls missing")),
            Reply("So I keep it in one place.", write),
            Reply("Done."),
            summary("The rate was moved."),
            Reply("Checking once more.", bash("cat rate.py")),
            Reply("Done."),
        ]
        run = self.lab.run(["Never round rates. Fix the total.", "/compact", "Check it."], replies)
        self.assertEqual(run.unused, [])
        self.compare()
        remarks = [event["summary"] for event in self.events("--kind", "agent_remarked")]
        said = ["The rate is read twice.", "So I keep it in one place.", "Checking once more."]
        self.assertEqual(remarks, said)

    def test_hooks_that_are_installed_in_the_middle(self) -> None:
        self.lab.run(["Never round rates."], [Reply("Looking.", bash("ls")), Reply("Noted.")])
        self.hookctl("install")
        self.lab.run(["Fix the total."], [Reply(bash("pwd")), Reply("Done.")], args=["--continue"])
        self.assertIn("Never round rates.", self.compare())

    def test_the_reason_for_a_refusal(self) -> None:
        settings = self.lab.project / ".claude/settings.local.json"
        settings.parent.mkdir(exist_ok=True)
        settings.write_text(json.dumps(ASKING))
        self.hookctl("install")
        terminal = self.lab.terminal([Reply(bash("touch marker")), Reply("Understood.")])
        terminal.send("Mark the folder.")
        terminal.expect("Do you want")
        for key in ("Up", "Tab"):
            time.sleep(0.7)
            terminal.keys(key)
        time.sleep(0.3)
        terminal.send("no stray files, ever")
        terminal.expect("Understood.")
        terminal.exit()
        self.assertIn("no stray files, ever", self.compare())
