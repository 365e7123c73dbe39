"""The repository as a plugin and as its marketplace."""

import shutil

from case import REPOSITORY, ClientCase, bash, hook_results
from harness import Reply

REQUEST = "Make uploads retry on 503."


class Plugin(ClientCase):
    def setUp(self) -> None:
        super().setUp()
        # A copy, as installing a plugin takes its whole folder, build output and all.
        self.plugin = self.lab.home / "my plugin"
        for part in [".claude-plugin", "hooks", "skills"]:
            shutil.copytree(REPOSITORY / part, self.plugin / part)
        self.flags = ["--plugin-dir", str(self.plugin), "--include-hook-events"]

    def check_main_job(self, flags: list[str]) -> None:
        run = self.lab.run([REQUEST, "/compact", "go on"], [Reply(bash("ls"))], args=flags)
        self.assertIn(REQUEST, self.briefing(run, run.main[-1]))
        self.assertIn("hookctl:memory", run.main[0].text)
        kinds = [event["kind"] for event in self.events()]
        for kind in ["session_started", "tool_used", "compaction_detected", "session_ended"]:
            self.assertEqual(kinds.count(kind), 1, f"{kind} in {kinds}")
        start = next(line for line in run.output if line.get("subtype") == "init")
        self.assertEqual([s["name"] for s in start["mcp_servers"]], ["plugin:hookctl:hookctl"])

    def test_the_manifests_are_valid(self) -> None:
        for path in ["", ".claude-plugin/plugin.json"]:
            report = self.claude("plugin", "validate", "--strict", str(REPOSITORY / path))
            self.assertIn("Validation passed", report)

    def test_it_does_the_main_job(self) -> None:
        self.place_binary(".local/bin")
        self.check_main_job(self.flags)

    def test_beside_a_settings_install_nothing_is_doubled(self) -> None:
        self.place_binary(".cargo/bin")
        self.hookctl("install")
        self.check_main_job(self.flags)

    def test_it_installs_from_its_marketplace(self) -> None:
        self.place_binary(".local/bin")
        self.claude("plugin", "marketplace", "add", str(self.plugin))
        self.claude("plugin", "install", "hookctl@hookctl")
        self.assertIn("the plugin", self.hookctl("doctor"))
        self.hookctl("install", "--mcp")
        self.check_main_job([])

    def test_without_the_binary_it_says_so_once_and_blocks_nothing(self) -> None:
        results = []
        for _session in range(2):
            replies = [Reply(bash("echo $((6 * 7))x"))]
            run = self.lab.run([REQUEST, "/compact", "go on"], replies, args=self.flags)
            self.assertIn("42x", run.main[1].text)
            self.assertEqual(len(run.main), 3)
            results += hook_results(run)
        self.assertEqual({result["outcome"] for result in results}, {"success"})
        [said] = [result["output"] for result in results if result["output"]]
        self.assertIn("cargo install", said)
