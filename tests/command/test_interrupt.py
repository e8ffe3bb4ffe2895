"""The progress line on a terminal, and Ctrl-C."""

import os
import pty
import select
import signal
import subprocess

from harness import COMMAND, CommandTest, main, strict_json

PATIENCE_SECONDS = 60
SLOW = "--size 600x600 --rhs 1 --method jacobi --stop change --tol 1e-30 --check-every 7"


class Interrupt(CommandTest):
    def test_a_signal_ends_the_solve_with_its_last_iterate(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            screen, terminal = pty.openpty()
            self.addCleanup(os.close, screen)
            self.addCleanup(os.close, terminal)
            words = [COMMAND, *f"solve {SLOW} --out u.npy --history h.csv --json".split()]
            with subprocess.Popen(words, cwd=self.folder, stdout=subprocess.PIPE, stderr=terminal) as process:
                try:
                    self.assertTrue(select.select([screen], [], [], PATIENCE_SECONDS)[0])
                    self.assertRegex(
                        os.read(screen, 200), rb"^\riteration \d+  change \S+  [\d.]+/s  \d+ \w+ left"
                    )
                    process.send_signal(number)
                    result = strict_json(process.communicate(timeout=PATIENCE_SECONDS)[0].decode())
                finally:
                    process.kill()
            self.assertEqual((process.returncode, result["reason"]), (130, "cancelled"))
            self.assertGreater(len(self.history("h.csv")), 0)
            self.solve(f"{SLOW} --max-iterations {result['iterations']} --out capped.npy", status=3)
            self.assertEqual((self.folder / "u.npy").read_bytes(), (self.folder / "capped.npy").read_bytes())


if __name__ == "__main__":
    main()
