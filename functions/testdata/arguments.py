"""The arguments of functions for which a type's edge values would say too little."""

from collections.abc import Sequence

from values import EDGES, UNITS, split

# The zones under which cases run again, with times at which their clocks change.
ZONES = [
    "America/New_York",
    "Australia/Lord_Howe",
    "America/Sao_Paulo",
    "Europe/Dublin",
    "<+05:30>-05:30",
]
CHANGES = split(
    """2024-03-09 02:30|2024-03-10 02:30|2024-03-10 07:00|2024-11-02 01:30
2024-11-03 01:30|2024-11-03 05:30:00.5Z|2024-11-03 06:30Z
2024-10-03 01:00|2024-04-07 01:45
2024-04-06 15:10Z|2024-10-06 02:15|2018-11-04 00:30|2018-11-04 12:00|2018-02-17 23:30
2024-10-27 01:30|2024-03-31 01:30|1850-06-01 12:00|2200-07-01|12345-01-01|infinity"""
)
IN_ZONES = {
    "timestamp": CHANGES,
    "timestamptz": CHANGES,
    "date": split("2018-11-04|2024-03-10|2024-07-01|1800-01-01|-infinity"),
    "interval": split("1 day|-1 day|24 hours|1 mon|1 mon -1 day 30 min|-7 mons"),
}

ZONE_NAMES = split(
    """UTC|america/new_york|Australia/Lord_Howe
Asia/Kathmandu|Europe/London|Japan|EST5EDT
Etc/GMT+5|CET|pst|IST|NDT|UTC+3|+05:30|-8|<-03>3|Mars/Olympus
America|zone.tab|../UTC|"""
)

TIME_PATTERNS = [
    "YYYY-MM-DD HH24:MI:SS.US",
    "FMDay, FMMonth FMDDth FMYYYY BC",
    "DAY Day day DY Dy dy MONTH Month month MON Mon mon TMMonth",
    "HH HH12 hh24 AM pm A.M. p.m. b.c. AD",
    "Y,YYY YYY YY Y CC Q WW W DDD D SSSS DDTH",
    "IYYY IYY IY I IW IDDD ID J",
    "RM rm FMRM FMMM FMHH24 FMMI",
    "MS FF1 FF2 FF4 ff6",
    "TZ tz TZH:TZM OF FMOF",
    r'"Year \"no\"" YYYY \"é\" FX',
    "",
]
INTERVAL_PATTERNS = split(
    """YYYY-MM-DD HH24:MI:SS.MS|HH12 AM SSSS|FMDD FMHH24 FMMM
DDD WW W Q CC YY|RM|Month|TZ"""
)
NUMBER_PATTERNS = split(
    """999|0999|FM999.99|FM990.00|FM9999.0099|9,999,999.99
FM9G999G990D00|S999.9|999.9S|99S
MI999|999MI|FM999MI|SG999|PL999|999PR|FM999.9PR|$999.00|L99|RN|FMrn|999th|FM99TH|99V99
9.99EEEE|9EEEE|.999|0.9|99.|"n="99 x|9.9.9|S9MI|9PR9|9V9.9|FM9EEEE|"""
)
NUMBERS = split("0|1|-1|12|-485|1234567|0.5|-0.04|0.126|9.996|-1234.567|3999|113")

# Texts, each with its pattern.
WRITTEN_TIMES = [
    tuple(line.split("~"))
    for line in split(
        """05/03/2024 14:30~DD/MM/YYYY HH24:MI|20240229~YYYYMMDD|20230229~YYYYMMDD
2024-1-2~YYYY-MM-DD|2024/01/02~YYYY-MM-DD|  2000    JUN~YYYY MON|2000JUN~YYYY///MON
2000 - JUN~YYYY-MON|2000//JUN~YYYY/MON|2000  JUN~FXYYYY MON|2000 JUN~FXYYYY MON
5 december 2000~DD Month YYYY|Tue, 31 Dec 24 12:07 AM~Dy, DD Mon YY HH12:MI AM
1 Smarch 2000~DD Month YYYY|13:00~HH:MI|2020 4:05 p.m.~YYYY HH:MI P.M.|25:00~HH24:MI
2024-01-02T03:04:05.678~YYYY-MM-DD"T"HH24:MI:SS.MS
2024 12.3~YYYY SS.MS|2024 1.25~YYYY SS.US
2024 1.256~YYYY SS.FF2|95-1-2~YY-MM-DD|69~YY|495~YYY|7~Y|44 BC~YYYY BC|-44~YYYY|21~CC
20 05~CC YY|2,024 3~Y,YYY MM|2024 60~YYYY DDD|2023 366~YYYY DDD|60~DDD|2024 10~YYYY WW
2024 2 3~YYYY MM W|2020-53-7~IYYY-IW-ID|2020 53~IYYY IW
2021 1~IYYY IDDD|2020 1 1~IYYY MM DD
2460000~J|2024 VIII~YYYY RM|2024 3723~YYYY SSSS
1st 2nd 2024~DDth MMth YYYY|2024 1 2~YYYY MM MM
2024-03-10 02:30~YYYY-MM-DD HH24:MI|2024-01-02 03 -05:30~YYYY-MM-DD HH24 TZH:TZM
2024-01-02 03+05~YYYY-MM-DD HH24TZH|2024 +16~YYYY TZH
2024 EST~YYYY TZ|2024~YYYY-MM-DD|~YYYY
2024-01-02 rest~YYYY-MM-DD|202~YYYYMM|2x2401~YYYYMM|x~YYYY|99999999999~YYYY|9999999~YYYY
2024-13-01~YYYY-MM-DD|2024-00-00~YYYY-MM-DD|2000y6m1d~yyyytMMtDDt"""
    )
]

HAYSTACKS = split(
    "|a|abc|abcabc|ab12cd345|Foo  bar_baz|k=v;kk=vv|éÉ€ é|a.b*[c]|aaa|a-b\\c"
)
REGEXES = r"""a b* ^a c$ a|ab|abc (a|ab)(c)? (b)(x)? \d+ \d+? (\w+)=(\w+) \s+ \W
[^a-c]+ . .*?c (.*?)(\d+)(.*) (.*)(\d+)(.*) a*?(abc|b) a{2} a{1,2}? a{,2} (?:ab)+
(?i)FOO ***=.b* (?x)a\ b#c [[:upper:]] [[:alpha:]]+ [\d\s]+ [\D]+ []a] [a-] [\]\\]
[[.-.]] \ybar \Aa|c\Z \x61\u0062 \. é+ É () (a*)* a(?#note)b (a a) [a a** *a ^* a{2,1}
a{256} a{1 [c-a] [[:foo:]] \q \ (?z)a""".split()
REGEXES.append("")
FLAGS = split("|||i|g|gi|n|q|x|z")
STARTS = split("1|1|2|4|30|0")
COUNTS = split("1|1|2|3|0|-1")
GROUPS = split("0|1|2|5|-1")
REPLACEMENTS = split(r"|X|<\1>|\2\&\\|\q" + "\\")
SIMILAR = r"""% a% _b_ (a|b)% a.b% [a-c]+ []%]% %#"b_#"%
a#"%#"c %#"[0-9]+#"% #"#"#" a#%""".split()

YEARS = split("2024|2024|1999|-1|0|6000000")
DATE = [YEARS, split("1|2|3|11|13"), split("3|10|29|31|0")]
CLOCK = [split("0|1|2|23|24"), split("0|0|30|60"), split("0|0|1.5|60|-1|NaN")]
SMALL = split("0|1|-3|14")

# By name, or by name and parameters. None leaves an argument to its type.
CHOICES: dict[str, Sequence[list[str] | None]] = {
    "date_trunc": [UNITS, None, ZONE_NAMES[:-1]],
    "extract": [UNITS],
    "date_part": [UNITS],
    # PostgreSQL wraps around with the longest intervals.
    "+ time,interval": [None, EDGES["interval"][:-1]],
    "+ interval,time": [EDGES["interval"][:-1]],
    "repeat": [None, split("-1|0|1|3|20")],
    "lpad": [None, split("-1|0|1|3|20")],
    "rpad": [None, split("-1|0|1|3|20")],
    "timezone": [ZONE_NAMES, CHANGES],
    "timezone interval,timestamp": [split("5:30|-8:00|1 day"), CHANGES],
    "timezone interval,timestamptz": [split("5:30|-8:00|1 day"), CHANGES],
    "age": [CHANGES[:-1] + split("2024-01-31|2021-12-31 12:00|0044-03-15 BC")] * 2,
    "make_date": DATE,
    "make_time": CLOCK,
    "make_timestamp": DATE + CLOCK,
    "make_timestamptz": DATE + CLOCK + [split("Asia/Tokyo|PST|+05:30|-8|5|+16|Mars")],
    "make_interval": [SMALL] * 6 + [split("0|1.5|-61")],
    "to_char": [NUMBERS, NUMBER_PATTERNS],
    "to_char int4,text": [[n for n in NUMBERS if "." not in n], NUMBER_PATTERNS],
    "to_char int8,text": [split("0|-12|2147483647"), NUMBER_PATTERNS],
    "to_char timestamp,text": [None, TIME_PATTERNS],
    "to_char timestamptz,text": [None, TIME_PATTERNS],
    "to_char interval,text": [
        split(
            "0|15 min|-1 mon 3 days -04:05:06.75|12 years 11 mons 29 days 100:59:59.5"
        ),
        INTERVAL_PATTERNS,
    ],
    "width_bucket": [split("-1|0|0.3|2.5|9.99|10|11")] * 3
    + [split("0|1|5|2147483647")],
    "factorial": [split("-1|0|5|33|34")],
    "chr": [split("-1|0|65|233|9731|55296|128512|1114112")],
    "initcap": [split("o'neil mc-GEE|éCOLE 1st x_y|")],
    "quote_ident": [split('a|A|a b|a"b|select|between|abort|1a|_1|é|')],
    "quote_literal": [split("|it's|a\\b")],
    "~ text,text": [HAYSTACKS, REGEXES],
    "~*": [HAYSTACKS, REGEXES],
    "!~": [HAYSTACKS, REGEXES],
    "!~*": [HAYSTACKS, REGEXES],
    "substring text,text": [HAYSTACKS, REGEXES],
    "substring text,text,text": [HAYSTACKS, SIMILAR, split("#|#|#||##")],
    "similar_to_escape": [SIMILAR, split("#|")],
    "regexp_like": [HAYSTACKS, REGEXES, FLAGS],
    "regexp_match": [HAYSTACKS, REGEXES, FLAGS],
    "regexp_split_to_array": [HAYSTACKS, REGEXES, FLAGS],
    "regexp_count": [HAYSTACKS, REGEXES, STARTS, FLAGS],
    "regexp_substr": [HAYSTACKS, REGEXES, STARTS, COUNTS, FLAGS, GROUPS],
    "regexp_instr": [
        HAYSTACKS,
        REGEXES,
        STARTS,
        COUNTS,
        split("0|1|1|2"),
        FLAGS,
        GROUPS,
    ],
    "regexp_replace": [HAYSTACKS, REGEXES, REPLACEMENTS, STARTS, COUNTS, FLAGS],
    "regexp_replace text,text,text,text": [HAYSTACKS, REGEXES, REPLACEMENTS, FLAGS],
}
