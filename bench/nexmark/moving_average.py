"""A model of q6, which Flink cannot run."""

from collections import defaultdict, deque

from digest import Digest
from nexmark.events import Events

PRICES_IN_AVERAGE = 11


def expected_q6(events: Events) -> Digest:
    """Times are compared as text, in which they sort alike."""
    lifetimes, sellers = {}, {}
    with open(events.folder() / "auction.csv") as lines:
        for line in lines:
            auction, *_, opened, expires, seller, _, _ = line.split(",")
            lifetimes[auction], sellers[auction] = (opened, expires), seller

    # Bids come in the order of time, so of equal prices the earliest stays.
    winners: dict[str, tuple[int, str]] = {}
    with open(events.folder() / "bid.csv") as lines:
        for line in lines:
            auction, _, price, _, _, time, _ = line.split(",")
            opened, expires = lifetimes.get(auction, ("", ""))
            if opened <= time <= expires and int(price) > winners.get(auction, (0,))[0]:
                winners[auction] = int(price), time

    rows = []
    latest: dict[str, deque[int]] = defaultdict(lambda: deque([], PRICES_IN_AVERAGE))
    for auction in sorted(winners, key=lambda each: (winners[each][1], int(each))):
        prices = latest[sellers[auction]]
        prices.append(winners[auction][0])
        rows.append(f"{sellers[auction]},{sum(prices) // len(prices)}\n")
    return Digest.of_text("".join(rows))
