"""The MCP server and the status line, as the real client runs them."""

import re

from case import ClientCase
from harness import Reply, tool, wait_for

NOTE = "mcp__hookctl__note"
SEARCH = "mcp__hookctl__search"


def load(name: str) -> Reply:
    """The client defers MCP tools until the model asks for them."""
    return Reply(tool("ToolSearch", query=f"select:{name}", max_results=1))


def note(text: str) -> list[Reply]:
    return [load(NOTE), Reply(tool(NOTE, kind="insight", text=text)), Reply("Noted.")]


class Recall(ClientCase):
    def test_notes_land_in_their_own_sessions_across_clear(self) -> None:
        self.hookctl("install", "--mcp")
        search = [load(SEARCH), Reply(tool(SEARCH, query="quince")), Reply("Found.")]
        prompts = ["The quince is ripe.", "/clear", "Note again.", "Look it up."]
        run = self.lab.run(prompts, [*note("Before"), *note("After"), *search])

        sessions = [event["session_id"] for event in self.events("--kind", "session_started")]
        notes = self.events("--kind", "note_added")
        self.assertEqual(len(set(sessions)), 2)
        self.assertEqual(
            [(each["session_id"], each["data"]["text"], each["data"]["author"]) for each in notes],
            [(sessions[0], "Before", "agent"), (sessions[1], "After", "agent")],
        )
        self.assertIn("The **quince** is ripe.", run.main[-1].text)

    def test_the_status_line_follows_a_compaction(self) -> None:
        self.hookctl("install", "--statusline")
        terminal = self.lab.terminal([Reply("Hello back.")])
        terminal.send("Hello.")
        terminal.expect("Hello back.")
        terminal.expect("cycle 1")
        terminal.send("/compact")
        # The hook's own message names the cycle too, but never alone on a line.
        wait_for(lambda: re.search(r"(?m)^\s*cycle 2(\s\s|$)", terminal.screen()), "the new cycle")
