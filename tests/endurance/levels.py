"""What a server holds, and the rule by which that has levelled off."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

MB = 1 << 20
GROWTH = 1.05
# What each measure may gain besides, since it moves in steps.
SLACK = {"resident MB": 8, "disk MB": 16, "threads": 3, "open files": 6}

Sample = dict[str, float]


def disk_bytes(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                total += os.stat(Path(parent, name)).st_blocks * 512
    return total


def measure(pid: int, data: Path) -> Sample:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    status = {name: rest for name, _, rest in (line.partition(":") for line in lines)}
    return {
        "resident MB": int(status["VmRSS"].split()[0]) / 1024,
        "disk MB": disk_bytes(data) / MB,
        "threads": int(status["Threads"]),
        "open files": len(os.listdir(f"/proc/{pid}/fd")),
    }


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peaks(samples: Sequence[Sample]) -> Sample:
    return {name: max(sample[name] for sample in samples) for name in SLACK}


def still_growing(samples: Sequence[Sample]) -> list[str]:
    """Compares peaks, since checkpoints and compactions make a sawtooth."""
    third = len(samples) // 3
    middle, last = peaks(samples[third : 2 * third]), peaks(samples[2 * third :])
    return [
        f"{name} rose from {middle[name]:.0f} to {last[name]:.0f}"
        for name, slack in SLACK.items()
        if last[name] > middle[name] * GROWTH + slack
    ]
