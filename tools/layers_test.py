"""Plants faults in a tiny project, and expects layers.py to find each."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from layers import LIBRARIES

TOOLS = Path(__file__).resolve().parent
ORDER = "grammar common parser storage\n  connectors engine clients server tests"


class LayersTest(unittest.TestCase):
    def expect(
        self, files: dict[str, str], blamed: set[str], order: str = ORDER
    ) -> str:
        """Each file is given as the names that it includes."""
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        subprocess.run(["git", "init", "--quiet", root], check=True)
        (root / "CMakeLists.txt").write_text(f"foreach(folder {order})\nendforeach()\n")
        for name, included in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            written = (one if "<" in one else f'"{one}"' for one in included.split())
            (root / name).write_text("".join(f"#include {one}\n" for one in written))
        command = [sys.executable, str(TOOLS / "layers.py"), "--cycles"]
        result = subprocess.run(command, cwd=root, capture_output=True, text=True)
        output = result.stdout + result.stderr
        self.assertEqual(set(re.findall(r"^(\S+:\d+): ", output, re.M)), blamed, output)
        self.assertEqual(result.returncode, 1 if blamed else 0, output)
        return output

    def test_the_order_is_that_of_the_build(self) -> None:
        files = {"common/a.h": "<vector>", "engine/b.cpp": "<map> common/a.h"}
        self.expect(files, set())
        self.expect(files, {"engine/b.cpp:2"}, order="engine common")

    def test_every_way_to_name_a_later_folder(self) -> None:
        names = "engine/b.h <engine/b.h> ../engine/b.h engine/generated.h freshet/c.h"
        files = {"common/a.cpp": names, "engine/b.h": "", "clients/cpp/freshet/c.h": ""}
        self.expect(files, {f"common/a.cpp:{line}" for line in range(1, 6)})

    def test_a_folder_outside_the_order_is_not_to_be_used(self) -> None:
        files = {"common/a.h": "", "new/b.h": "common/a.h", "tests/c.cpp": "new/b.h"}
        self.expect(files, {"tests/c.cpp:1"})

    def test_a_library_away_from_home(self) -> None:
        names = (
            "<rocksdb/db.h> <Token.h> grammar/SqlLexer.h <pqxx/pqxx> <openssl/evp.h>"
        )
        files = {"storage/a.cpp": "<rocksdb/db.h>", "engine/b.cpp": names}
        self.expect(files, {f"engine/b.cpp:{line}" for line in range(1, 5)})

    def test_a_library_that_comes_along_with_a_header(self) -> None:
        files = {
            "storage/rocks.h": "<rocksdb/db.h>",
            "storage/store.h": "storage/rocks.h",
            "storage/clean.h": "",
            "storage/clean.cpp": "storage/clean.h storage/store.h",
            "engine/a.h": "storage/clean.h storage/store.h",
            "server/b.cpp": "engine/a.h",
        }
        self.assertIn("brings RocksDB", self.expect(files, {"engine/a.h:2"}))

    def test_the_client_brings_libpqxx_to_tests_but_not_to_the_server(self) -> None:
        files = {
            "clients/cpp/freshet/client.h": "<pqxx/pqxx>",
            "tests/a.cpp": "freshet/client.h",
            "server/b.cpp": "freshet/client.h",
        }
        self.expect(files, {"server/b.cpp:1"})

    def test_cycles_of_subfolders_are_listed_but_pass(self) -> None:
        files = {
            "engine/a/a.h": "engine/b/b.h",
            "engine/b/b.h": "engine/c/c.h engine/d/d.h",
            "engine/c/c.h": "",
            "engine/c/deep/c.cpp": "engine/a/a.h",
            "engine/d/d.h": "",
            "engine/d/d_test.cpp": "engine/a/a.h",
        }
        cycles = re.findall("a cycle: (.*)", self.expect(files, set()))
        self.assertEqual(cycles, ["engine/a, engine/b, engine/c"])

    def test_the_homes_are_those_of_the_manual(self) -> None:
        manual = (TOOLS.parent / "docs/architecture.md").read_text()
        documented = {
            (name.strip().removeprefix("and in the server "), folder)
            for folder, cell in re.findall(
                r"^\| `(\w+)/` \|[^|\n]*\| (.+) \|$", manual, re.M
            )
            for name in cell.split(",")
        }
        self.assertEqual({(n, one.home) for n, one in LIBRARIES.items()}, documented)


if __name__ == "__main__":
    unittest.main()
