"""Runs clang-tidy over C++ files in bundles, so that shared headers are read once.

A bundle is a generated file that includes sources with the same flags. They are chosen
by a guess at the names that each declares. Only the time depends on that guess: a
bundle that does not compile is split, if need be down to single files.
"""

import argparse
import functools
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

CLANG_TIDY = "clang-tidy-19"
MOST_FILES = 40

# These look at the main file alone, so in a bundle they would see nothing.
MAIN_FILE_CHECKS = re.compile(
    r"clang-analyzer-\S+|llvmlibc-\S+|misc-include-cleaner|misc-unused-\w+-decls"
    r"|readability-redundant-preprocessor"
)

# clang-format starts whatever a namespace declares in the first column.
DECLARATION = re.compile(
    r"""^(?:template\ <.*>\ )?(?:
        (?:struct|class|union|enum\ class|enum|concept|\#define)\ (\w+)\b(?!::)
      | using\ (\w+)\ =\ (.*)
      | (?!namespace|using|template)[\w\[].*?[\ *&](?!default;)(\w+)(?:\(|\ =|\{|\[|;)
    )""",
    re.MULTILINE | re.VERBOSE,
)
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
COMPILE_ERROR = re.compile(r"^(?:(.+?):\d+:\d+: )?.*\[clang-diagnostic-", re.MULTILINE)


@dataclass(frozen=True)
class Command:
    """How a file is compiled, without the names of the file and its output."""

    directory: str
    arguments: tuple[str, ...]

    def include_folders(self) -> tuple[Path, ...]:
        return tuple(Path(word[2:]) for word in self.arguments if word[:2] == "-I")


@dataclass(frozen=True)
class Bundle:
    command: Command | None  # None for a file that the build does not compile.
    files: tuple[Path, ...]


def read_commands(build: Path) -> dict[Path, Command]:
    commands = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = iter(shlex.split(entry["command"]))
        arguments = []
        for word in words:
            if word in ("-c", "-o", "-include-pch"):
                next(words)
            else:
                arguments.append(word)
        file = Path(entry["directory"], entry["file"]).resolve()
        commands[file] = Command(entry["directory"], tuple(arguments))
    return commands


@functools.cache
def declared_names(file: Path) -> dict[str, str]:
    """With what each stands for, since an alias may be declared twice."""
    found = DECLARATION.findall(file.read_text())
    return {kind or alias or other: to or str(file) for kind, alias, to, other in found}


@functools.cache
def included_files(file: Path, folders: tuple[Path, ...]) -> list[Path]:
    names = INCLUDE.findall(file.read_text())
    paths = (folder / name for name in names for folder in folders)
    return [path for path in paths if path.is_file()]


@dataclass
class Names:
    own: dict[str, str]
    of_headers: set[str]

    @staticmethod
    def of(file: Path, command: Command) -> "Names":
        seen, unread = {file}, [file]
        of_headers: set[str] = set()
        while unread:
            for header in included_files(unread.pop(), command.include_folders()):
                if header not in seen:
                    seen.add(header)
                    unread.append(header)
                    of_headers.update(declared_names(header))
        declared = declared_names(file)
        own = {name: declared[name] for name in declared.keys() - of_headers}
        return Names(own, of_headers)

    def clash_with(self, other: "Names") -> bool:
        return bool(
            any(other.own.get(name, to) != to for name, to in self.own.items())
            or self.own.keys() & other.of_headers
            or other.own.keys() & self.of_headers
        )


def plan(files: list[Path], commands: dict[Path, Command]) -> list[Bundle]:
    """Each file joins the first bundle that can take it. The largest come first."""
    bundles = [Bundle(None, (file,)) for file in files if file not in commands]
    groups: dict[Command, list[tuple[list[Path], Names]]] = {}
    for file in sorted(commands.keys() & files):
        names = Names.of(file, commands[file])
        group = groups.setdefault(commands[file], [])
        for members, taken in group:
            if len(members) < MOST_FILES and not names.clash_with(taken):
                members.append(file)
                taken.own |= names.own
                taken.of_headers |= names.of_headers
                break
        else:
            group.append(([file], names))
    for command, group in groups.items():
        bundles += [Bundle(command, tuple(members)) for members, _ in group]
    return sorted(bundles, key=lambda bundle: -len(bundle.files))


def split(bundle: Bundle, blamed: set[Path]) -> list[Bundle]:
    """Parts the files in which the compiler found errors from the others."""
    if not 0 < len(blamed.intersection(bundle.files)) < len(bundle.files):
        blamed = set(bundle.files[::2])
    return [
        Bundle(bundle.command, tuple(file for file in bundle.files if file in part))
        for part in (blamed, set(bundle.files) - blamed)
    ]


class Linter:
    def __init__(self, root: Path, build: Path, scratch: Path) -> None:
        self.commands = read_commands(build)
        self.scratch = scratch
        self.tidy = [
            CLANG_TIDY,
            "--quiet",
            f"--config-file={root / '.clang-tidy'}",
            # To clang-tidy, a file in a bundle is a header.
            "--header-filter=.*",
            f"--exclude-header-filter=^{re.escape(str(build))}/",
            "--extra-arg=-fno-caret-diagnostics",
            # The compiler's warnings are the build's job.
            "--extra-arg=-w",
        ]

    def main_file_checks(self) -> list[str]:
        listed = subprocess.check_output([*self.tidy, "--list-checks"], text=True)
        return MAIN_FILE_CHECKS.findall(listed)

    def run(self, bundle: Bundle) -> subprocess.CompletedProcess[str]:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        main = bundle.files[0]
        if len(bundle.files) > 1:
            main = folder / "bundle.cpp"
            main.write_text("".join(f'#include "{file}"\n' for file in bundle.files))
        # For a file with no command, clang-tidy borrows that of a neighbour.
        commands = {main: bundle.command} if bundle.command else self.commands
        entries = [
            {
                "directory": command.directory,
                "arguments": [*command.arguments, "-c", str(file)],
                "file": str(file),
            }
            for file, command in commands.items()
        ]
        (folder / "compile_commands.json").write_text(json.dumps(entries))
        return subprocess.run(
            [*self.tidy, "-p", folder, main],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )

    def lint(self, files: list[Path], jobs: int) -> bool:
        clean, runs, splits = True, 0, 0
        pool = ThreadPoolExecutor(jobs)
        try:
            running = {pool.submit(self.run, b): b for b in plan(files, self.commands)}
            while running:
                done = wait(running, return_when=FIRST_COMPLETED).done.pop()
                bundle, result = running.pop(done), done.result()
                runs += 1
                errors = COMPILE_ERROR.findall(result.stdout)
                if len(bundle.files) > 1 and (errors or result.returncode < 0):
                    splits += 1
                    for part in split(bundle, {Path(file) for file in errors}):
                        running[pool.submit(self.run, part)] = part
                elif result.returncode != 0:
                    clean = False
                    print(result.stdout, end="", flush=True)
        finally:
            pool.shutdown(cancel_futures=True)
        print(f"clang-tidy: {len(files)} files in {runs} runs, of which {splits} split")
        return clean


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        linter = Linter(Path.cwd(), options.build.resolve(), Path(scratch))
        if blind := linter.main_file_checks():
            sys.exit(f"tidy.py: these checks see nothing in a bundle: {blind}")
        files = [file.resolve() for file in options.files]
        return 0 if linter.lint(files, options.jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
