"""Freshet with a real Kafka broker. Arguments pick checks by part of their names."""

import os
import random
import signal
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..servers import certificate
from ..transcript import run_check
from .broker import Broker, throwaway_broker
from .crashes import KILLS, run_trial
from .features import CHECKS, Features
from .freshet import throwaway_freshet

PROGRAM = Path(os.environ["FRESHET_TEST_PROGRAM"])
SEED = int(os.environ.get("FRESHET_TEST_SEED") or random.randrange(1_000_000))


def check_feature(check: Callable[[Features], None], broker: Broker, tls: Path) -> None:
    with throwaway_freshet(PROGRAM) as server:
        check(Features(broker, server, tls))


def main(words: list[str]) -> None:
    # So that the servers' folders are removed when time is up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("stopped"))
    with certificate() as tls, throwaway_broker(tls) as broker:
        checks = {
            check.__name__.replace("_", " "): partial(check_feature, check, broker, tls)
            for check in CHECKS
        }
        checks[f"flow through {KILLS} kills"] = partial(
            run_trial, broker, PROGRAM, SEED
        )
        for name, check in checks.items():
            if not words or any(word in name for word in words):
                run_check(name, check)


if __name__ == "__main__":
    main(sys.argv[1:])
