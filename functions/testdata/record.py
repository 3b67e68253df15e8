"""Records what PostgreSQL 15 answers, for postgres_cases_test.cpp to compare with.

    python3 functions/testdata/record.py 4 > functions/testdata/cases.tsv

The argument is how many cases to keep for each overload. psql finds the server through
the PG* variables; its database needs the locale C.UTF-8. Overloads, result types and
cast contexts come from PostgreSQL's catalog.

A line has tab-separated fields: kind, name, parameter types, result type, the answer
(`=text`, `null` or `!SQLSTATE`), then the arguments.
"""

import decimal
import itertools
import random
import struct
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from values import (
    EDGES,
    LIKE_ESCAPES,
    LIKE_PIECES,
    MODIFIED,
    SPELLINGS,
    SUMMANDS,
    UNITS,
)

OPERATORS = "= <> < <= > >= + - * / % ^ ||".split()
FUNCTIONS = """abs round trunc ceil ceiling floor sign mod power sqrt exp ln log log10
scale lower upper length octet_length substring substr left right btrim ltrim rtrim
position strpos replace split_part starts_with repeat reverse lpad rpad date_trunc
date_bin extract date_part to_timestamp""".split()
INEXACT = "/ ^ power sqrt exp ln log log10 avg".split()
MAX_DIGITS = 38
# Regular expressions, formats and zone names.
ABSENT = {
    "substring text,text",
    "substring text,text,text",
    "to_timestamp text,text",
    "date_trunc text,timestamptz,text",
}

PRELUDE = """
set timezone = 'UTC';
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


def argument_lists(name: str, types: list[str]) -> list[tuple[str, ...]]:
    choices = [EDGES[type_name] for type_name in types]
    if name in ("date_trunc", "extract", "date_part"):
        choices[0] = UNITS
    if name in ("repeat", "lpad", "rpad"):
        choices[1] = ["-1", "0", "1", "3", "20"]
    lists = list(itertools.product(*choices))
    # PostgreSQL overlooks that a type has no time zone if the value is infinite.
    return [a for a in lists if not (a[0].startswith("timezone") and "inf" in a[1])]


def catalog_cases(keep: int, rng: random.Random) -> Iterator[Case]:
    for line in psql(CATALOG):
        kind, name, parameters, result = line.split("\t")
        types = parameters.split(",")
        if not {*types, result} <= EDGES.keys() or f"{name} {parameters}" in ABSENT:
            continue
        if result == "bool" and "date" in types and len(set(types)) > 1:
            continue
        if kind == "aggregate" and name in ("sum", "avg", "bool_and", "bool_or"):
            for _ in range(min(4 * keep, 300)):
                values = rng.choices(SUMMANDS[parameters], k=rng.randrange(4))
                array = f"array[{', '.join(map(quote, values))}]::{parameters}[]"
                sql = f"(select {name}(x) from unnest({array}) x)"
                yield Case(kind, name, parameters, result, values, sql)
        elif kind == "cast" or name in OPERATORS + FUNCTIONS:
            lists = argument_lists(name, types)
            count = keep if result == "bool" or kind == "cast" else 4 * keep
            for arguments in rng.sample(lists, min(count, len(lists))):
                terms = [f"{quote(a)}::{t}" for a, t in zip(arguments, types)]
                sql = call_sql(kind, name, result, terms)
                yield Case(kind, name, parameters, result, arguments, sql)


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
        case.name in INEXACT or "float" in case.parameters
    ):
        return "!22003"
    if fraction[MAX_DIGITS - len(whole) :].rstrip("0") == "5":
        return None  # This half may itself be the result of rounding.
    context = decimal.Context(prec=2 * MAX_DIGITS, rounding=decimal.ROUND_HALF_UP)
    unit = decimal.Decimal(1).scaleb(len(whole) - MAX_DIGITS)
    rounded = context.plus(value.quantize(unit, context=context))
    return within_limits(case, f"={rounded:f}")


def main() -> None:
    keep, rng = int(sys.argv[1]), random.Random(1)
    cases = [*catalog_cases(keep, rng), *input_cases(keep, rng), *like_cases(keep, rng)]
    answers = psql("".join(f"select pg_temp.answer({quote(c.sql)});\n" for c in cases))
    for case, answer in zip(cases, answers, strict=True):
        head = [case.kind, case.name, case.parameters, case.result]
        if expected := within_limits(case, answer):
            print("\t".join([*head, expected, *case.arguments]))


if __name__ == "__main__":
    main()
