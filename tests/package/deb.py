"""Tests a .deb from installing to purging. usage, as root: -m package.deb FILE

All happens in a minimal Debian in a temporary folder. So the declared dependencies have
to suffice, and this machine's own packages, users and services are never touched.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .example import (
    CLEAN_ENVIRONMENT,
    check_what_needs_files,
    require,
    run,
    run_readme,
    serving,
)

SETTINGS = "etc/freshet/freshet.conf"
ENABLED = "etc/systemd/system/multi-user.target.wants/freshet.service"
BACKUP = "/var/backups/freshet/first"


class Debian:
    def __init__(self, root):
        self.root = root
        root.mkdir(mode=0o755)
        run("debootstrap", "--variant=minbase", "bookworm", root)

    def apt(self, *arguments):
        quiet = CLEAN_ENVIRONMENT | {"DEBIAN_FRONTEND": "noninteractive"}
        flags = [
            "--yes",
            "--no-install-recommends",
            "-oDpkg::Options::=--force-unsafe-io",
        ]
        run("chroot", self.root, "apt-get", *flags, *arguments, env=quiet)

    def service(self):
        """The unit's command, as the unit's user."""
        text = (self.root / "lib/systemd/system/freshet.service").read_text()
        unit = dict(re.findall(r"^(\w+)=(.*)$", text, re.M))
        enter = ["chroot", f"--userspec={unit['User']}:{unit['Group']}", self.root]
        command = [
            "env",
            "-C",
            unit["WorkingDirectory"],
            *shlex.split(unit["ExecStart"]),
        ]
        return serving(enter + command, self.root / "run", self.root)

    def kept_files(self):
        folders = [self.root / "var/lib/freshet", self.root / "var/backups/freshet"]
        files = (file for folder in folders for file in folder.rglob("*"))
        return {file: file.stat().st_size for file in files}


def require_clicks(debian, when):
    with debian.service() as server:
        clicks = server.value("SELECT sum(clicks) FROM per_minute")
        require(clicks == "3", f"{when}, there are {clicks} clicks")


def check(package, debian):
    root = debian.root
    shutil.copy(package, root / "freshet.deb")
    debian.apt("update")
    debian.apt("install", "/freshet.deb")
    require((root / ENABLED).is_symlink(), "the service is not enabled")
    with debian.service() as server:
        run_readme(server, root / "usr/share/doc/freshet")
        check_what_needs_files(server, root / "usr/share/doc/freshet")
        server.psql(f"BACKUP TO '{BACKUP}'")
    owners = {file.stat().st_uid for file in debian.kept_files()}
    require(len(owners) == 1 and 0 not in owners, f"the data belongs to {owners}")

    edited = (root / SETTINGS).read_text().replace("/var/lib/freshet/data", BACKUP)
    (root / SETTINGS).write_text(edited)
    debian.apt("reinstall", "/freshet.deb")
    require((root / SETTINGS).read_text() == edited, "an upgrade undid a setting")
    require_clicks(debian, "in the backup")

    kept = debian.kept_files()
    debian.apt("purge", "freshet")
    for gone in ("usr/bin/freshet", SETTINGS, ENABLED):
        require(not os.path.lexists(root / gone), f"purging left {gone}")
    require(debian.kept_files() == kept, "purging changed the data")
    debian.apt("install", "/freshet.deb")
    require_clicks(debian, "after purging and installing")


if __name__ == "__main__":
    folder = Path(tempfile.mkdtemp(prefix="freshet-", dir="/var/tmp"))
    try:
        check(Path(sys.argv[1]).resolve(), Debian(folder / "root"))
    finally:
        # An interrupted debootstrap may have left something mounted.
        subprocess.run(["rm", "-rf", "--one-file-system", folder], check=True)
    print("The package installs, serves, upgrades and is removed with its data kept.")
