"""Tests `cmake --install` into a temporary prefix. usage: -m package.prefix BUILD"""

import sys
import tempfile
from pathlib import Path

from .example import check_what_needs_files, require, run, run_readme, serving

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(User CXX)
find_package(Freshet REQUIRED)
add_executable(example example.cpp)
target_link_libraries(example PRIVATE freshet_client)
"""


def build_client(prefix, folder):
    example = Path(__file__).resolve().parents[2] / "clients/cpp/example.cpp"
    folder.mkdir()
    (folder / "CMakeLists.txt").write_text(PROJECT)
    (folder / "example.cpp").write_text(example.read_text())
    flags = [
        "-GNinja",
        "-DCMAKE_CXX_COMPILER=clang++-19",
        f"-DCMAKE_PREFIX_PATH={prefix}",
    ]
    run("cmake", "-S", folder, "-B", folder / "build", *flags)
    run("cmake", "--build", folder / "build")
    return folder / "build/example"


def check(build, folder):
    prefix = folder / "prefix"
    run("cmake", "--install", build, "--prefix", prefix)
    program, documents = prefix / "bin/freshet", prefix / "share/doc/freshet"
    client = build_client(prefix, folder / "client")
    with serving([program, "serve"], folder) as server:
        run_readme(server, documents)
        check_what_needs_files(server, documents)
        printed = run(client, env={"PGHOST": "127.0.0.1", "PGPORT": server.port})
        require(printed == "1 tea 5050\n5050\n", f"the client's example gave {printed}")
    run(program, "test", documents / "examples/failed_logins.slt")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="freshet-") as temporary:
        check(Path(sys.argv[1]).resolve(), Path(temporary))
    print("The installed program and client library work.")
