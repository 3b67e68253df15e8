"""Protobuf schemas for record_cases.py, with messages and the rows they must give."""

from typing import Any

WRITTEN = """\
syntax = "proto3";
package freshet.my_view;

import "google/protobuf/timestamp.proto";

message Value {
  int64 id = 1;
  string name = 2;
  optional bool flag = 3;
  optional int32 small = 4;
  optional int32 n = 5;
  optional float f = 6;
  double d = 7;
  optional string price = 8;
  optional string wide = 9;
  optional string free = 10;
  optional string note = 11;
  optional bytes raw = 12;
  optional string day = 13;
  optional string clock = 14;
  .google.protobuf.Timestamp local = 15;
  .google.protobuf.Timestamp at = 16;
  optional string span = 17;
  string tag = 18;
  optional string doc = 19;
  Int32List counts = 20;
  repeated string words = 21;

  message Int32List {
    repeated int32 values = 1;
  }
}
"""


def case(
    name: str, schema: str, columns: str, *records: tuple[str, Any]
) -> dict[str, Any]:
    named = {"name": name, "schema": schema, "message": "M", "columns": columns}
    return named | {"records": [*records]}


CASES = [
    case(
        "numbers",
        """syntax = "proto3"; message M { int32 a = 1; sint32 b = 2; sfixed32 c = 3;
           uint32 d = 4; fixed32 e = 5; sint64 f = 6; sfixed64 g = 7; uint64 h = 8;
           fixed64 i = 536870911; float j = 10; }""",
        "a int4; b int4; c int4; d int8; e int8; f int8; g int8; h numeric; i text; "
        "j float4",
        (
            """a: -1 b: -2147483648 c: -3 d: 4294967295 e: 4294967294
               f: -9223372036854775808 g: -7 h: 18446744073709551615
               i: 9223372036854775808 j: -inf""",
            ["-1", "-2147483648", "-3", "4294967295", "4294967294"]
            + ["-9223372036854775808", "-7", "18446744073709551615"]
            + ["9223372036854775808", "-Infinity"],
        ),
        ("", ["0"] * 10),
    ),
    case(
        "presence in proto3",
        """syntax = "proto3"; enum E { NONE = 0; SOME = -1; }
           message M { string a = 1; optional int32 b = 2; E c = 3; E d = 4;
           oneof o { int32 e = 5; string f = 6; } string day = 7; bool userOk = 8; }""",
        "a text; b int4; c text; d int4; e int4; f text; day date; userok bool",
        ("", ["", None, "NONE", "0", None, None, None, "f"]),
        (
            'b: 0 c: SOME d: SOME e: 0 day: "2024-02-29" userOk: true',
            ["", "0", "SOME", "-1", "0", None, "2024-02-29", "t"],
        ),
        ('c: 7 f: ""', ["", None, "7", "0", None, "", None, "f"]),
    ),
    case(
        "presence in proto2",
        """syntax = "proto2"; message M { required int32 a = 1; optional int32 b = 2;
           optional sint32 c = 3 [default = -5]; optional double d = 4 [default = 1.5];
           optional string e = 5 [default = "more than twelve bytes"];
           enum E { X = 3; Y = 4; } optional E f = 6 [default = Y];
           optional group G = 7 { optional int32 x = 8; }
           optional sfixed32 h = 9 [default = -2]; }""",
        "a int4; b int4; c int4; d float8; e text; f text; g.x int4; h int4",
        ("a: 1", ["1", None, "-5", "1.5", "more than twelve bytes", "Y", None, "-2"]),
        (
            'a: 0 b: 0 c: 0 d: 0 e: "" f: X G { x: 2 } h: 0',
            ["0", "0", "0", "0", "", "X", "2", "0"],
        ),
    ),
    case(
        "repeated fields",
        """syntax = "proto3"; enum E { A = 0; B = 1; } message P { int32 x = 1; }
           message M { repeated sint64 a = 1; repeated sint64 b = 2 [packed = false];
           repeated double c = 3; repeated E d = 4; repeated P e = 5;
           repeated fixed32 f = 6; }""",
        "a _int8; b _int8; c _float8; d _text; e _jsonb; f jsonb",
        (
            "a: [-1, 300] b: [-1, 300] c: [0.5] d: [B, A] e {x: 1} e {} f: [1, 2]",
            ["{-1,300}", "{-1,300}", "{0.5}", "{B,A}"]
            + [r'{"{\"x\": 1}","{\"x\": 0}"}', "[1, 2]"],
        ),
        ("", ["{}"] * 5 + ["[]"]),
    ),
    case(
        "nested messages",
        """syntax = "proto3"; message M {
           message In { string name = 1; In next = 2; map<int32, bool> m = 3; }
           In first = 1; map<string, In> all = 2; int32 unread = 3; }""",
        "first.name text; first.next.name text; first jsonb; all jsonb; absent int4",
        (
            'first { next { name: "b" } m { key: -1 value: true } } unread: 4 '
            'all { key: "k" value {} }',
            ["", "b"]
            + ['{"name": "", "next": {"name": "b", "m": {}}, "m": {"-1": true}}']
            + ['{"k": {"name": "", "m": {}}}', None],
        ),
        ("", [None, None, None, "{}", None]),
    ),
    case(
        "well-known types",
        """syntax = "proto3"; import "google/protobuf/timestamp.proto";
           import "google/protobuf/duration.proto";
           import "google/protobuf/wrappers.proto";
           import "google/protobuf/struct.proto";
           message M { google.protobuf.Timestamp a = 1; google.protobuf.Duration b = 2;
           google.protobuf.Int64Value c = 3; google.protobuf.StringValue d = 4;
           google.protobuf.Struct e = 5; repeated google.protobuf.Timestamp f = 6; }""",
        "a timestamptz; b interval; c int8; d text; e jsonb; f _timestamp",
        (
            """a { seconds: -1 nanos: 500000001 } b { seconds: -1 nanos: -500000000 }
               c {} d { value: "x" } f {}
               e { fields { key: "k" value { list_value { values { number_value: 1 }
                   values { null_value: NULL_VALUE }
                   values { struct_value {} } } } } }""",
            ["1969-12-31 23:59:59.5", "-1.5 s", "0", "x", '{"k": [1, null, {}]}']
            + ["{1970-01-01}"],
        ),
        ("", [None, None, None, None, None, "{}"]),
    ),
]
