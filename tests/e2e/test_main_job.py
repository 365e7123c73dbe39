"""Install, work, lose the context, and check what reaches the model."""

import json

from case import ClientCase, bash, hook_results
from harness import Reply, summary, tool

CONSTRAINT = "Never touch the migrations folder; the v2 clients depend on it."
REQUEST = "Make uploads retry on 503."
RULE = "Run the linter before every commit."


class MainJob(ClientCase):
    def test_what_the_user_said_survives_a_compaction_and_a_new_session(self) -> None:
        self.place_binary("it's $my tools")
        self.hookctl("install")
        write = tool("Write", file_path=str(self.lab.project / "upload.py"), content="TRIES = 3\n")
        run = self.lab.run(
            [CONSTRAINT, REQUEST, "/compact", "go on"],
            [Reply("Noted."), Reply(bash("ls")), Reply(write), Reply("Done."), summary("Work.")],
            args=["--include-hook-events"],
        )
        self.assertEqual(run.unused, [])
        for result in hook_results(run):
            self.assertEqual((result["outcome"], result["stderr"]), ("success", ""), result)
        briefing = self.briefing(run, run.main[-1])
        for fact in [CONSTRAINT, REQUEST, "/c_2/"]:
            self.assertIn(fact, briefing)
        # The client names the last files again by itself.
        self.assertIn("upload.py", run.main[-1].text)
        self.assertNotIn("upload.py", briefing)

        kinds = [event["kind"] for event in self.events()]
        for kind, count in {
            "session_started": 1,
            "prompt_submitted": 3,
            "tool_started": 0,
            "tool_used": 2,
            "turn_ended": 3,
            "compaction_requested": 1,
            "compaction_detected": 1,
            "compaction_summarized": 1,
            "delegation_completed": 0,
            "session_ended": 1,
        }.items():
            self.assertEqual(kinds.count(kind), count, f"{kind} in {kinds}")

        fresh = self.lab.run(["Where were we?"])
        self.assertNotEqual(fresh.session_id, run.session_id)
        self.assertIn(REQUEST, self.briefing(fresh, fresh.main[0]))
        self.assertIn("No faults", self.hookctl("doctor"))

        self.hookctl("uninstall")
        recorded = len(self.events())
        self.assertNotIn(REQUEST, self.lab.run(["Anyone there?"]).main[0].text)
        self.assertEqual(len(self.events()), recorded)

    def test_a_constraint_survives_clear(self) -> None:
        self.hookctl("install")
        run = self.lab.run([CONSTRAINT, REQUEST, "/clear", "A new topic."])
        self.assertIn(CONSTRAINT, self.briefing(run, run.main[-1]))
        self.assertEqual(len({event["session_id"] for event in self.events()}), 2)

    def test_a_subagent_gets_the_pinned_rules(self) -> None:
        self.hookctl("install")
        self.hookctl("note", "rule", RULE)
        task = {"description": "Survey", "prompt": "List the files.", "run_in_background": False}
        run = self.lab.run([REQUEST], [Reply(tool("Agent", subagent_type="Explore", **task))])
        [request] = [request for request in run.requests if request.kind == "subagent"]
        self.assertEqual(request.text.count(RULE), 1)
        self.assertNotIn(REQUEST, request.text)

    def test_the_agent_leaves_a_note_unprompted_with_hookctl_off_its_path(self) -> None:
        settings = {"permissions": {"defaultMode": "default"}}
        (self.lab.config / "settings.json").write_text(json.dumps(settings))
        self.place_binary("it's $my tools")
        self.hookctl("install", "--allow-notes")
        self.assertEqual(self.lab.sh("command -v hookctl || true"), "")
        note = "The watcher deadlocks on a global mutex."
        run = self.lab.run([REQUEST], [Reply(bash(f"hookctl note gotcha '{note}'"))])
        self.assertEqual([line for line in run.output if line["type"] == "control_request"], [])
        [event] = self.events("--kind", "note_added")
        self.assertEqual(event["session_id"], run.session_id)

        fresh = self.lab.run(["Where were we?"])
        self.assertIn(note, self.briefing(fresh, fresh.main[0]))

    def test_every_scope_at_once_records_and_briefs_once(self) -> None:
        self.place_binary(".local/bin")
        for count, scope in enumerate(["project", "local", "user"], 1):
            self.hookctl("install", "--scope", scope)
            run = self.lab.run([f"{REQUEST} Try {count}.", "/compact", "go on"])
            self.assertIn(f"Try {count}.", self.briefing(run, run.main[-1]))
            self.assertEqual(len(self.events("--kind", "prompt_submitted")), 2 * count)
            self.assertEqual(len(self.events("--kind", "compaction_detected")), count)

    def test_the_client_finds_the_mcp_server_in_every_scope(self) -> None:
        for scope in ["user", "project", "local"]:
            self.hookctl("install", "--mcp", "--scope", scope)
            self.assertIn(f"Scope: {scope.title()}", self.claude("mcp", "get", "hookctl"))
            self.hookctl("uninstall", "--scope", scope)
            self.assertNotIn("hookctl", self.claude("mcp", "list"))

    def test_a_fault_in_mid_session_is_shown_once_and_blocks_nothing(self) -> None:
        self.hookctl("install")
        spoil = bash("cd ~/.local/share && mv hookctl aside && touch hookctl")
        replies = [Reply(spoil), Reply("Done."), Reply("Two."), Reply("Three.")]
        run = self.lab.run([REQUEST, "Second.", "Third."], replies, args=["--include-hook-events"])
        self.assertEqual(run.unused, [])
        results = hook_results(run)
        self.assertEqual({result["outcome"] for result in results}, {"success"})
        told = [it["hook_name"] for it in results if "Nothing is being recorded" in it["stdout"]]
        self.assertEqual(told, ["UserPromptSubmit"])
        self.assertNotIn("Nothing is being recorded", run.main[-1].text)
