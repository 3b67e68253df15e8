"""Makes a difference small, and writes it as a SQL logic test."""

import time
from collections.abc import Iterator
from dataclasses import replace

from .scenario import Commit, Restart, Scenario, Select, Step, View
from .servers import Failure
from .syntax import Node
from .trial import Difference, Stage


def simpler_queries(query: Node) -> Iterator[Node]:
    yield from (node for node in query.walk() if isinstance(node.kind, tuple))
    yield from query.simplifications()


def simpler_scenarios(scenario: Scenario) -> Iterator[Scenario]:
    steps = scenario.steps

    def spliced(i: int, *new: Step) -> Scenario:
        return replace(scenario, steps=(*steps[:i], *new, *steps[i + 1 :]))

    for i, step in enumerate(steps):
        if not isinstance(step, View):
            yield spliced(i)
    if scenario.workers > 1:
        yield replace(scenario, workers=1)
    for i, step in reversed(list(enumerate(steps))):
        if isinstance(step, View):
            yield scenario.without([step.name])
            for query in simpler_queries(step.query):
                if len(query.text) < len(step.query.text):
                    yield spliced(i, View(step.name, query))
    for i, step in enumerate(steps):
        if isinstance(step, Commit) and len(all := step.statements) > 1:
            for j in range(len(all)):
                yield spliced(i, Commit(all[:j] + all[j + 1 :]))


def recurrence(stage: Stage, scenario: Scenario, kind: str) -> Difference | None:
    try:
        # Most candidates name a column that is gone, which takes no trial to see.
        stage.postgres.reset_postgres()
        setup = [table.definition(has_streams=False) for table in scenario.tables]
        setup += [f"CREATE VIEW {v.name} AS {v.query.text}" for v in scenario.views()]
        stage.postgres.run("; ".join(setup))
        differences = stage.play(scenario).differences
    except Failure:
        return None
    return next((found for found in differences if found.kind == kind), None)


def shrink(stage: Stage, difference: Difference, seconds: float) -> Difference:
    """After a success it goes on at the same place, and stops after a vain lap."""
    deadline = time.monotonic() + seconds
    place = failures = 0
    candidates = list(simpler_scenarios(difference.scenario))
    while failures < len(candidates) and time.monotonic() < deadline:
        place %= len(candidates)
        if smaller := recurrence(stage, candidates[place], difference.kind):
            difference, failures = smaller, 0
            candidates = list(simpler_scenarios(difference.scenario))
        else:
            place, failures = place + 1, failures + 1
    return difference


def reproduction(difference: Difference, origin: str) -> str:
    scenario, view = difference.scenario, difference.view
    notes = [f"{origin}. Results: PostgreSQL 15.", *difference.detail.splitlines()]
    notes.append(f"Run with --workers {scenario.workers}.")
    records = ["\n".join(f"# {note}" for note in notes)]
    records += [f"statement ok\n{table.definition(True)}" for table in scenario.tables]
    for step in scenario.steps:
        match step:
            case View(name, query):
                records.append(f"statement ok\nCREATE VIEW {name} AS {query.text}")
            case Commit():
                records.append(f"statement ok\n{step.text()}")
            case Restart(workers, kill):
                records.append(
                    f"# Went on with {workers} workers.\nrestart{' kill' * kill}"
                )
    if view and (expected := difference.expected):
        plain = isinstance(scenario.steps[-1], Select)
        sort = "nosort" if view.query.ordered else "rowsort"
        lines = [f"query {'T' * len(expected.types)} {sort}"]
        lines += [view.query.text if plain else f"SELECT * FROM {view.name}", "----"]
        for row in expected.rows:
            lines.append(" ".join("NULL" if v is None else v or "(empty)" for v in row))
        records.append("\n".join(lines))
    return "\n\n".join(records) + "\n"
