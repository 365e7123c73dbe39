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

    def test_the_manifests_are_valid(self) -> None:
        for path in ["", ".claude-plugin/plugin.json"]:
            report = self.claude("plugin", "validate", "--strict", str(REPOSITORY / path))
            self.assertIn("Validation passed", report)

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
