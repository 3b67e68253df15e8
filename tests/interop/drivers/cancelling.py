import contextlib
import threading
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def cancelling(cancel: Callable[[], object]) -> Iterator[None]:
    """Cancels again and again, since a cancel before its statement does nothing."""
    finished = threading.Event()

    def insist() -> None:
        while not finished.wait(0.2):
            cancel()

    thread = threading.Thread(target=insist)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
