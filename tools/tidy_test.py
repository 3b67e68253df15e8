"""Plants faults in a tiny project, and expects tidy.py to find each."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOLS = Path(__file__).resolve().parent


def sound(name: str) -> str:
    return f"namespace {{\nint {name}(int x) {{ return x; }}\n}}\n"


def faulty(name: str) -> str:
    return f"namespace {{\nint {name}(int x) {{ return x - x; }}\n}}\n"


class TidyTest(unittest.TestCase):
    def expect(self, files: dict[str, str], blamed: set[str], summary: str) -> None:
        # The project's own name must not pass for that of a build folder.
        root = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="build+")))
        shutil.copy(TOOLS.parent / ".clang-tidy", root)
        for name, text in files.items():
            (root / name).write_text(text)
        sources = [name for name in files if name.endswith(".cpp")]
        compiler = f"clang++-19 -I{root} -include-pch missing.pch"
        entries = [
            {
                "directory": str(root),
                "command": f"{compiler} -o {name}.o -c {root / name}",
                "file": str(root / name),
            }
            for name in sources
            if name != "unbuilt.cpp"
        ]
        (root / "build").mkdir()
        (root / "build/compile_commands.json").write_text(json.dumps(entries))
        command = [sys.executable, str(TOOLS / "tidy.py"), "--jobs=1", *sources]
        result = subprocess.run(command, cwd=root, capture_output=True, text=True)
        output = result.stdout + result.stderr
        found = set(re.findall(r"([\w.]+):\d+:\d+: error", output))
        self.assertEqual(found, blamed, output)
        self.assertEqual(result.returncode, 1 if blamed else 0, output)
        self.assertIn(summary, output)

    def test_sound_files_share_one_run(self) -> None:
        self.expect({"a.cpp": sound("a"), "b.cpp": sound("b")}, set(), "in 1 runs")

    def test_faults_in_a_source_and_in_a_header(self) -> None:
        files = {"a.cpp": '#include "a.h"', "a.h": faulty("a"), "b.cpp": faulty("b")}
        self.expect(files, {"a.h", "b.cpp"}, "in 1 runs")

    def test_files_whose_names_clash_are_kept_apart(self) -> None:
        files = {"a.cpp": sound("same"), "b.cpp": faulty("same")}
        self.expect(files, {"b.cpp"}, "in 2 runs, of which 0 split")

    def test_a_clash_that_was_not_foreseen_splits_the_bundle(self) -> None:
        hidden = faulty("same").replace("\n", " ")
        files = {"a.cpp": sound("same"), "b.cpp": hidden, "c.cpp": faulty("c")}
        self.expect(files, {"b.cpp", "c.cpp"}, "in 3 runs, of which 1 split")

    def test_a_file_that_does_not_compile_hides_no_other(self) -> None:
        files = {"a.cpp": '#include "missing.h"', "b.cpp": faulty("b")}
        self.expect(files, {"a.cpp", "b.cpp"}, "of which 1 split")

    def test_a_file_outside_the_build(self) -> None:
        files = {"a.cpp": sound("a"), "unbuilt.cpp": faulty("b")}
        self.expect(files, {"unbuilt.cpp"}, "in 2 runs")


if __name__ == "__main__":
    unittest.main()
