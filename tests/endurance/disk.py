"""A folder under the fault layer of tests/fault: it can fill up, and lose power."""

import subprocess
from pathlib import Path


class Disk:
    def __init__(self, folder: Path, layer: Path, control: Path) -> None:
        self.folder, self.control = folder, control
        self.variables = {"LD_PRELOAD": str(layer), "FRESHET_FAULT_DISK": str(folder)}
        self.full = False
        folder.mkdir()
        self.sync()

    def tell(self, *words: str) -> None:
        subprocess.run([self.control, self.folder, *words], check=True)

    def sync(self) -> None:
        self.tell("sync")

    def cut_power(self) -> None:
        self.tell("cut")
        # Deleted files have come back. No real disk is then fuller than full.
        if self.full:
            self.fill(0)

    def fill(self, room: int) -> None:
        self.tell("fill", str(room))
        self.full = True

    def free(self) -> None:
        if self.full:
            self.tell("free")
        self.full = False
