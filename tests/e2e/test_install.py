"""`install` on a terminal, after the real client has left a history."""

import os
import pty
import subprocess

from case import ClientCase


class Install(ClientCase):
    def install_answering(self, answer: str) -> str:
        """What `install` writes to the terminal on which this answer is typed."""
        ours, theirs = pty.openpty()
        os.write(ours, f"{answer}\n".encode())
        subprocess.run(
            [self.binary, "install"],
            cwd=self.lab.project,
            env=self.lab.env,
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            check=True,
        )
        shown = os.read(ours, 65536).decode()
        os.close(theirs)
        os.close(ours)
        return shown

    def test_it_offers_to_import_the_history_until_there_is_one(self) -> None:
        self.lab.run(["Keep the quince."])
        self.assertIn("Import your earlier sessions", self.install_answering("n"))
        self.assertEqual(self.events(), [])
        self.assertIn("1 transcript", self.install_answering("y"))
        self.assertIn("Keep the quince.", self.hookctl("events"))
        self.assertNotIn("Import your", self.install_answering("y"))
