"""Records what PostgreSQL 15 answers, for postgres_cases_test.cpp to compare with.

    python3 functions/testdata/record.py 4 > functions/testdata/cases.tsv

The argument is how many cases to keep for each overload. psql finds the server through
the PG* variables; its database needs the locale C.UTF-8. Overloads, result types and
cast contexts come from PostgreSQL's catalog.

A line has tab-separated fields: kind, name, parameter types, result type, the answer
(`=text`, `null` or `!SQLSTATE`), then the arguments. A line with `zone` and a name sets
the time zone for those that follow.
"""

import decimal
import itertools
import math
import random
import struct
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from arguments import CHANGES, CHOICES, IN_ZONES, WRITTEN_TIMES, ZONE_NAMES, ZONES
from values import (
    EDGES,
    LIKE_ESCAPES,
    LIKE_PIECES,
    MODIFIED,
    SPELLINGS,
    SUMMANDS,
)

OPERATORS = "= <> < <= > >= + - * / % ^ || & | # ~ << >> @ |/ ||/ ^@".split()
FUNCTIONS = """abs round trunc ceil ceiling floor sign mod power sqrt exp ln log log10
scale lower upper length octet_length substring substr left right btrim ltrim rtrim
position strpos replace split_part starts_with reverse date_bin to_timestamp sin cos tan
cot asin acos atan atan2 sinh cosh tanh asinh acosh atanh degrees radians cbrt div gcd
lcm trim_scale min_scale translate overlay ascii to_hex bit_length justify_hours
justify_days justify_interval isfinite""".split()
ROUNDED = "+ - * / ^ power sqrt exp ln log log10 avg sum".split()
MAX_DIGITS = 38
Edges = dict[str, list[str]]
TIMES = {"date", "timestamp", "timestamptz"}
# These depend on the clock, or have cases of their own.
LEFT_OUT = {"age timestamp", "age timestamptz", "to_timestamp text,text"}

PRELUDE = """
create function pg_temp.answer(expression text) returns text language plpgsql as $$
declare result text;
begin
  execute 'select case when v is null then ''null'' else format(''=%s'', v) end'
    || ' from (select ' || expression || ' offset 0) t(v)' into result;
  return result;
exception when others then return '!' || sqlstate;
end $$;
create function pg_temp.names(oid[]) returns text language sql as $$
  select string_agg(typname, ',' order by n)
  from unnest($1) with ordinality u(id, n) join pg_type on pg_type.oid = id $$;
"""

CATALOG = """
select 'operator', oprname, pg_temp.names(array[oprleft, oprright]),
  pg_temp.names(array[oprresult]) from pg_operator
union all select case prokind when 'a' then 'aggregate' else 'function' end, proname,
  pg_temp.names(proargtypes::oid[]), pg_temp.names(array[prorettype]) from pg_proc
union all select 'cast', coalesce(castcontext::text,
    case when t.typcategory = 'S' then 'a' else 'e' end), s.typname, t.typname
  from pg_type s cross join pg_type t
  left join pg_cast on castsource = s.oid and casttarget = t.oid
  where s.oid <> t.oid
    and (castsource is not null or 'S' in (s.typcategory, t.typcategory))
order by 1, 2, 3, 4;
"""


@dataclass
class Case:
    kind: str
    name: str
    parameters: str
    result: str
    arguments: Sequence[str]
    sql: str


def psql(script: str) -> list[str]:
    command = ["psql", "-XAtq", "-F", "\t", "-v", "ON_ERROR_STOP=1"]
    output = subprocess.check_output(command, input=PRELUDE + script, text=True)
    return output.split("\n")[:-1]


def quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def call_sql(kind: str, name: str, result: str, terms: list[str]) -> str:
    if kind == "cast":
        return f"({terms[0]})::{result}"
    if kind == "operator":
        return f"{name} {terms[0]}" if len(terms) == 1 else f" {name} ".join(terms)
    return f'"{name}"({", ".join(terms)})'


def argument_lists(
    name: str, types: list[str], edges: Edges, count: int, rng: random.Random
) -> list[tuple[str, ...]]:
    chosen = CHOICES.get(f"{name} {','.join(types)}", CHOICES.get(name, []))
    choices = [c or edges[t] for t, c in zip(types, [*chosen] + [None] * len(types))]
    if math.prod(map(len, choices)) <= count:
        lists = list(itertools.product(*choices))
    else:
        lists = [tuple(map(rng.choice, choices)) for _ in range(count)]
    # PostgreSQL overlooks that a type has no time zone if the value is infinite.
    return [a for a in lists if not (a[0].startswith("timezone") and "inf" in a[1])]


def call_case(
    kind: str, name: str, parameters: str, result: str, arguments: Sequence[str]
) -> Case:
    terms = [f"{quote(a)}::{t}" for a, t in zip(arguments, parameters.split(","))]
    sql = call_sql(kind, name, result, terms)
    return Case(kind, name, parameters, result, arguments, sql)


def catalog_cases(keep: int, rng: random.Random, edges: Edges) -> Iterator[Case]:
    names = {*OPERATORS, *FUNCTIONS, *(key.split()[0] for key in CHOICES)}
    for line in psql(CATALOG):
        kind, name, parameters, result = line.split("\t")
        types = parameters.split(",")
        if not {*types} <= edges.keys() or result not in [*edges, "_text"]:
            continue
        if f"{name} {parameters}" in LEFT_OUT:
            continue
        if result == "bool" and len(TIMES.intersection(types)) > 1:
            continue  # These compare through a cast.
        if kind == "aggregate" and name in ("sum", "avg", "bool_and", "bool_or"):
            for _ in range(min(4 * keep, 300)):
                values = rng.choices(SUMMANDS[parameters], k=rng.randrange(4))
                array = f"array[{', '.join(map(quote, values))}]::{parameters}[]"
                sql = f"(select {name}(x) from unnest({array}) x)"
                yield Case(kind, name, parameters, result, values, sql)
        elif kind == "cast" or name in names:
            plain = kind == "cast" or (result == "bool" and "~" not in name)
            count = keep if plain else 16 * keep if name == "to_char" else 4 * keep
            for arguments in argument_lists(name, types, edges, count, rng):
                yield call_case(kind, name, parameters, result, arguments)


def pattern_cases() -> Iterator[Case]:
    for arguments in WRITTEN_TIMES:
        yield call_case("function", "to_date", "text,text", "date", arguments)
        yield call_case(
            "function", "to_timestamp", "text,text", "timestamptz", arguments
        )


def zone_cases(keep: int, rng: random.Random) -> Iterator[Case]:
    """What may depend on the zone in force."""
    for case in catalog_cases(max(keep // 2, 1), rng, EDGES | IN_ZONES):
        if "timestamptz" in case.parameters + case.result and case.result != "bool":
            yield case
    yield from (input_case("timestamptz", text) for text in CHANGES)


def input_case(type_name: str, text: str, modifier: str = "") -> Case:
    if modifier and type_name == "varchar":  # A cast would cut the text short.
        sql = f'"varchar"({quote(text)}::varchar, {modifier} + 4, false)'
    else:
        sql = f"{quote(text)}::{type_name}" + (f"({modifier})" if modifier else "")
    return Case("input", modifier, "", type_name, [text], sql)


def input_cases(keep: int, rng: random.Random) -> Iterator[Case]:
    for type_name, texts in SPELLINGS.items():
        yield from (input_case(type_name, text) for text in texts)
    for (type_name, modifier), texts in MODIFIED.items():
        yield from (input_case(type_name, text, modifier) for text in texts)
    for name in ZONE_NAMES[:-3]:
        yield input_case("timestamptz", f"2024-11-03 01:30 {name}")
    for _ in range(10 * keep):
        yield input_case("float8", repr(struct.unpack("d", rng.randbytes(8))[0]))
        yield input_case("float4", repr(struct.unpack("f", rng.randbytes(4))[0]))
        yield input_case("float8", str(rng.getrandbits(rng.randrange(50, 80))))
        yield input_case("float4", str(rng.getrandbits(rng.randrange(20, 40))))


def like_cases(keep: int, rng: random.Random) -> Iterator[Case]:
    for _ in range(50 * keep):
        name, keyword = rng.choice([("~~", "like"), ("~~*", "ilike")])
        text = "".join(rng.choices("aaabAé%\\", k=rng.randrange(6)))
        pattern = "".join(rng.choices(LIKE_PIECES, k=rng.randrange(5))) + rng.choice(
            ["a", "b", "_", "a%%"]
        )
        arguments = [text, pattern] + rng.sample(LIKE_ESCAPES, rng.randrange(2))
        sql = f"{quote(text)} {keyword} " + " escape ".join(map(quote, arguments[1:]))
        types = ",".join(["text"] * len(arguments))
        yield Case("operator", name, types, "bool", arguments, sql)


def within_limits(case: Case, answer: str) -> str | None:
    """Applies the limits in docs/types.md. None if the answer does not tell."""
    if case.result.startswith("timestamp") and answer.startswith("=294247-"):
        return "!22008"
    if case.result != "numeric" or not answer.startswith("="):
        return answer
    value = decimal.Decimal(answer[1:])
    if not value.is_finite():
        return "!0A000"
    whole, _, fraction = answer[1:].lstrip("-0").partition(".")
    if len(whole) + len(fraction) <= MAX_DIGITS:
        return answer
    if len(whole) > MAX_DIGITS or not (
        case.name in ROUNDED or "float" in case.parameters
    ):
        return "!22003"
    if fraction[MAX_DIGITS - len(whole) :].rstrip("0") == "5":
        return None  # This half may itself be the result of rounding.
    context = decimal.Context(prec=2 * MAX_DIGITS, rounding=decimal.ROUND_HALF_UP)
    unit = decimal.Decimal(1).scaleb(len(whole) - MAX_DIGITS)
    rounded = context.plus(value.quantize(unit, context=context))
    return within_limits(case, f"={rounded:f}")


def record(zone: str, cases: list[Case]) -> None:
    print(f"zone\t{zone}")
    queries = "".join(f"select pg_temp.answer({quote(c.sql)});\n" for c in cases)
    answers = psql(f"set timezone = {quote(zone)};\n{queries}")
    for case, answer in zip(cases, answers, strict=True):
        head = [case.kind, case.name, case.parameters, case.result]
        if expected := within_limits(case, answer):
            print("\t".join([*head, expected, *case.arguments]))


def main() -> None:
    keep, rng = int(sys.argv[1]), random.Random(1)
    cases = [*catalog_cases(keep, rng, EDGES), *input_cases(keep, rng)]
    record("UTC", [*cases, *like_cases(keep, rng), *pattern_cases()])
    for zone in ZONES:
        record(zone, list(zone_cases(keep, rng)))


if __name__ == "__main__":
    main()
