// POST /v1/streams/NAME.

#include "tests/http/fixture.h"

namespace freshet::testing {
namespace {

class HttpIngest : public HttpTest {
 protected:
  void SetUp() override {
    start();
    query("CREATE STREAM s (id INT NOT NULL, name TEXT DEFAULT 'nobody', at TIMESTAMPTZ)");
  }

  Lines rows() { return query("SELECT * FROM s ORDER BY id"); }
};

TEST_F(HttpIngest, TakesEachFormatByItsTypeOrByItsLook) {
  const std::string lines = "{\"id\": 1, \"name\": \"a\"}\n{\"id\": 2}\n";
  const std::string array = "\xEF\xBB\xBF\n [{\"id\": 1, \"name\": \"a\"},\n {\"id\": 2}]";
  const std::string csv = "name,id\na,1\nnobody,2\n";
  const std::pair<std::string, std::string> cases[] = {
      {"application/x-ndjson", lines},
      {"application/jsonl", lines},
      {"Application/JSON; charset=\"UTF-8\"", array},
      {"text/csv", csv},
      {"text/tab-separated-values", "name\tid\na\t1\nnobody\t2\n"},
      {"application/x-www-form-urlencoded", lines},
      {"application/x-www-form-urlencoded", csv},
      {"text/plain", array},
  };
  for (const auto& [type, body] : cases) {
    EXPECT_EQ(post("/v1/streams/s", body, {"Content-Type: " + type}).body, "{\"rows\":2,\"notices\":[]}\n") << type;
  }
  EXPECT_EQ(query("SELECT id, name, count(*) FROM s GROUP BY 1, 2 ORDER BY 1"), (Lines{"1 a 8", "2 nobody 8"}));
  EXPECT_EQ(post("/v1/streams/s", "").body, "{\"rows\":0,\"notices\":[]}\n");
  EXPECT_EQ(post("/v1/streams/s", lines, {"Content-Type: multipart/form-data; boundary=x"}).outcome(), "415 0A000");
  EXPECT_EQ(post("/v1/streams/s", csv, {"Content-Type: text/csv; charset=latin1"}).outcome(), "415 0A000");
}

TEST_F(HttpIngest, DropsNoRowsAfterTheLineThatEndsACopy) {
  query("CREATE STREAM words (word TEXT)");
  EXPECT_EQ(post("/v1/streams/words", "word\na\n\\.\nb\n").outcome(), "400 22P04");
  EXPECT_EQ(post("/v1/streams/words", "word\na\n\\.").outcome(), "400 22P04");
  EXPECT_EQ(post("/v1/streams/words?format=text", "a\n\\.\nb\n").outcome(), "400 22P04");
  EXPECT_EQ(post("/v1/streams/words", "{\"word\": \"a\"}\n\\.\n{\"word\": \"b\"}\n").outcome(), "400 22P04");
  EXPECT_EQ(post("/v1/streams/words", "word\n\"\\.\"\n\"a\n\\.\nb\"\n").outcome(), "200");
  EXPECT_EQ(query("SELECT length(word) FROM words ORDER BY 1"), (Lines{"2", "6"}));
}

TEST_F(HttpIngest, TakesOptionsFromTheQueryString) {
  EXPECT_EQ(post("/v1/streams/s?delimiter=%3B&null=N+A", "id;name\n1;N A\n").outcome(), "200");
  EXPECT_EQ(post("/v1/streams/s?timestamp_unit=milliseconds", R"({"id": 2, "at": 86400000})").outcome(), "200");
  EXPECT_EQ(post("/v1/streams/s?header=false&columns=at,id&TimeZone=Asia/Tokyo", "1970-01-01 09:00,3").outcome(),
            "200");
  EXPECT_EQ(post("/v1/streams/s?format=csv&force_null=name", "id,name\n4,\"\"\n", {"Content-Type: a/b"}).outcome(),
            "200");
  EXPECT_EQ(rows(), (Lines{"1 NULL NULL", "2 nobody 1970-01-02 00:00:00+00", "3 nobody 1970-01-01 00:00:00+00",
                           "4 NULL NULL"}));

  const HttpAnswer skipping = post("/v1/streams/s?on_error=ignore", "id\nfive\n6\n");
  EXPECT_TRUE(contains(skipping.body, R"({"rows":1,"notices":[{"severity":"NOTICE")"));
  EXPECT_TRUE(contains(post("/v1/streams/s?delimeter=x", "id\n7\n").body, R"(\"delimeter\" not recognized)"));
  EXPECT_TRUE(contains(post("/v1/streams/s", "id;name\n7;a\n").body, "as in ?delimiter=%3B"));
  EXPECT_EQ(post("/v1/streams/s?null=a&null=b", "id\n7\n").outcome(), "400 08P01");
  EXPECT_EQ(post("/v1/streams/s?null=%zz", "id\n7\n").outcome(), "400 08P01");
  EXPECT_EQ(
      post("/v1/streams/s?null=');DROP+STREAM+s;--\\&delimiter=|", "id|name\n7|');DROP STREAM s;--\\\n").outcome(),
      "200");
  EXPECT_EQ(query("SELECT name FROM s WHERE id = 7"), Lines{"NULL"});
}

TEST_F(HttpIngest, ANameStaysAName) {
  query(R"(CREATE SCHEMA "a b"; CREATE STREAM "a b"."Ünï/code" (id INT); CREATE STREAM "x.y" (id INT);
           CREATE STREAM "s"" FROM STDIN; --" (id INT); CREATE TABLE "select" (id INT PRIMARY KEY);
           CREATE VIEW v AS SELECT * FROM s)");
  const std::pair<std::string, std::string> names[] = {{"a%20b.%C3%9Cn%C3%AF%2Fcode", R"("a b"."Ünï/code")"},
                                                       {"x%2Ey", R"("x.y")"},
                                                       {"s%22%20FROM%20STDIN;%20--", R"("s"" FROM STDIN; --")"},
                                                       {"select", R"("select")"},
                                                       {"public.s", "s"}};
  for (const auto& [in_url, in_sql] : names) {
    EXPECT_EQ(post("/v1/streams/" + in_url, R"({"id": 1})").outcome(), "200") << in_url;
    EXPECT_EQ(query("SELECT id FROM " + in_sql), Lines{"1"});
  }
  const std::pair<std::string, std::string> refused[] = {
      {"S", "404 42P01"},    {"x.y", "404 42P01"},    {"", "404 42704"},  {"s%00", "400 22021"},
      {"s%ff", "400 22021"}, {"select", "409 23505"}, {"v", "400 42809"}, {"freshet.ingest_keys", "403 42501"}};
  for (const auto& [name, expected] : refused) {
    EXPECT_EQ(post("/v1/streams/" + name, R"({"id": 1})").outcome(), expected) << name;
  }
}

TEST_F(HttpIngest, ABadRowFailsAllAndIsNamed) {
  std::string body = "id\n";
  for (int id = 1; id <= 500'000; ++id) body += id == 1000 ? "x\n" : std::to_string(id) + '\n';
  const HttpAnswer answer = post("/v1/streams/s", body);
  EXPECT_EQ(answer.outcome(), "400 22P02");
  EXPECT_TRUE(contains(answer.body, R"("context":"COPY s, line 1001, column id)"));
  EXPECT_EQ(post("/v1/streams/s", R"([{"id": 1}, {"id": null}])").outcome(), "400 23502");
  {
    RawHttp leaver(port());
    leaver.send(http_head("POST /v1/streams/s", {"Content-Length: 100"}) + "id\n1\n");
    ASSERT_TRUE(come_to_run(1, "COPY"));
  }
  ASSERT_TRUE(come_to_run(0, "COPY"));
  EXPECT_EQ(rows(), Lines{});
}

TEST_F(HttpIngest, ReadsFilesAsCopyDoes) {
  const std::pair<std::string, std::string> files[] = {
      {"csv, HEADER names", "\xEF\xBB\xBFID,Name\r\n1,\"a,\r\n\"\"b\"\"\"\r\n\r\n2,é"},
      {"csv, HEADER names", "id,name\r1,\"a,\r\n\"\"b\"\"\"\r2,é\r"},
      {"json", "\xEF\xBB\xBF{\"ID\":1,\"Name\":\"a,\\r\\n\\\"b\\\"\"}\r\n\r\n{\"id\":2,\"name\":\"\\u00e9\"}"},
      {"json",
       "[\r\n  {\r\n    \"id\": 1,\r\n    \"name\": \"a,\\r\\n\\\"b\\\"\"\r\n  },\r\n  {\"name\": \"é\", \"id\": "
       "2}\r\n]"},
      {"csv, HEADER names", "id;name\n1;a\n"},
      {"csv, HEADER names", "id,name\n1,\xE9\n"},
      {"json", "{\"id\": 1}\n{\"id\": 2,}\n"},
  };
  int readable = 0;
  for (const auto& [format, file] : files) {
    query("DROP STREAM s; CREATE STREAM s (id INT NOT NULL, name TEXT)");
    const std::string copied = outcome("COPY s FROM STDIN (FORMAT " + format + ")", file);
    EXPECT_EQ(post("/v1/streams/s", file).outcome(), copied == "ok" ? "200" : "400 " + copied) << file;
    const Lines twice = {"1 a,\r\n\"b\"", "1 a,\r\n\"b\"", "2 é", "2 é"};
    EXPECT_EQ(rows(), copied == "ok" ? twice : Lines{}) << file;
    readable += copied == "ok" ? 1 : 0;
  }
  EXPECT_EQ(readable, 4);
}

TEST_F(HttpIngest, CurlSendsPlainChunkedAndPackedFiles) {
  const TempFolder folder;
  const std::string file = folder.path() / "rows.csv";
  std::string body = "id,name\n";
  for (int id = 1; id <= 200'000; ++id) body += fmt::format("{},name {}\n", id, id);
  write_file(file, body);
  ASSERT_EQ(run({{"gzip", "--keep", file}}).status, 0);
  const std::string target = url("/v1/streams/s");
  const std::string answer = "{\"rows\":200000,\"notices\":[]}\n";
  EXPECT_EQ(curl({"--data-binary", "@" + file, target}).output, answer);
  EXPECT_EQ(curl({"--data-binary", "@" + file, "-H", "Transfer-Encoding: chunked", target}).output, answer);
  EXPECT_EQ(curl({"--data-binary", "@" + file + ".gz", "-H", "Content-Encoding: gzip", target}).output, answer);
  EXPECT_TRUE(contains(curl({"-d", "@" + file, target}).output, "use --data-binary"));

  const std::string packed = bytes_of(file + ".gz");
  EXPECT_TRUE(contains(post("/v1/streams/s", packed).body, "with Content-Encoding: gzip"));
  const Lines gzip = {"Content-Encoding: gzip"};
  EXPECT_EQ(post("/v1/streams/s", packed.substr(0, packed.size() - 1), gzip).outcome(), "400 08P01");
  EXPECT_EQ(post("/v1/streams/s", packed + "junk", gzip).outcome(), "400 08P01");
  EXPECT_EQ(post("/v1/streams/s", body, gzip).outcome(), "400 08P01");
  EXPECT_EQ(post("/v1/streams/s", body, {"Content-Encoding: br"}).outcome(), "415 0A000");
  EXPECT_EQ(query("SELECT count(*), sum(id), count(DISTINCT name) FROM s"), Lines{"600000 60000300000 200000"});
}

}  // namespace
}  // namespace freshet::testing
