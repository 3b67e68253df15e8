"""Runs an example of clients/, given as a command. They all print the same."""

import subprocess
import sys

EXPECTED = """\
/home has 2 views
+1 /home 2
+1 /cart 1
-1 /home 2
+1 /home 3
"""

if __name__ == "__main__":
    for check in "the first run", "a second run":
        print("==", check)
        output = subprocess.check_output(sys.argv[1:], text=True)
        # The rows of one epoch come in no stated order.
        if sorted(output.splitlines()) != sorted(EXPECTED.splitlines()):
            print(f"!! it printed {output!r}")
