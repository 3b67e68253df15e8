#include "connectors/http/registry_client.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "connectors/http/testing/mock_registry.h"

namespace freshet {
namespace {

using testing::MockHttpServer;
using testing::MockRegistry;

std::shared_ptr<SchemaRegistry> open(const std::vector<Option>& list, bool probe = false) {
  ConnectorOptions options(list);
  return open_registry(options, probe, {});
}

std::string probe_failure(const std::vector<Option>& list) {
  try {
    open(list, true);
  } catch (const Error& error) {
    return error.message;
  }
  return "no error";
}

TEST(RegistryClient, AddsAndFindsSchemas) {
  MockRegistry mock;
  const auto registry = open({{"registry", mock.url() + "/"}}, true);
  EXPECT_EQ(registry->add("a/b c?", {.text = "\"long\"\n"}), 1);
  EXPECT_EQ(registry->add("p", {.type = "PROTOBUF", .text = "message M {}"}), 2);
  EXPECT_EQ(mock.versions("a/b c?").at(0).text, "\"long\"\n");
  EXPECT_EQ(registry->find(1).value().type, "AVRO");
  EXPECT_EQ(registry->find(2).value().type, "PROTOBUF");
  mock.set_down(true);
  EXPECT_EQ(registry->find(2).value().text, "message M {}");
}

TEST(RegistryClient, GivesReferencesBeforeWhatNeedsThem) {
  const auto to = [](std::string_view name) {
    return fmt::format(R"({{"name":"{0}.x","subject":"{0}","version":1}})", name);
  };
  MockRegistry mock;
  mock.add("a", {.text = "A"});
  mock.add("b", {.text = "B", .references = "[" + to("a") + "," + to("b") + "]"});
  const uint32_t id = mock.add("c", {.text = "C", .references = "[" + to("b") + "," + to("a") + "]"});
  const RegisteredSchema schema = open({{"registry", mock.url()}})->find(id).value();
  std::string seen;
  for (const RegisteredSchema::Reference& reference : schema.references) seen += reference.name + reference.text;
  EXPECT_EQ(seen, "a.xAb.xB");
}

TEST(RegistryClient, RemembersAnUnknownIdForAShortWhile) {
  MockRegistry mock;
  const auto registry = open({{"registry", mock.url()}});
  for (int i = 0; i < 1000; ++i) ASSERT_FALSE(registry->find(1));
  EXPECT_LT(mock.requests(), 100);
  mock.add("late", {.text = "\"int\""});
  for (int i = 0; i < 3000 && !registry->find(1); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_TRUE(registry->find(1));
}

TEST(RegistryClient, NeverTakesAnOutageOrAWrongAddressForAnUnknownId) {
  MockRegistry mock;
  EXPECT_THROW(open({{"registry", mock.url() + "/wrong"}})->find(1), Error);
  mock.set_down(true);
  EXPECT_THROW(open({{"registry", mock.url()}})->find(1), Error);
  const MockHttpServer page([](const auto&) { return MockHttpServer::Response{.body = "<html>"}; });
  EXPECT_THROW(open({{"registry", page.url()}})->find(1), Error);
  EXPECT_EQ(probe_failure({{"registry", page.url()}}),
            "the schema registry's answer makes no sense when asked for its subjects");
}

TEST(RegistryClient, LogsIn) {
  const MockHttpServer server([](MockHttpServer::Request request) -> MockHttpServer::Response {
    const std::string given = request.headers["authorization"];
    if (given == "Basic YTpi" || given == "Bearer t") return {.body = "[]"};
    return {401, R"({"error_code":401,"message":"Unauthorized"})"};
  });
  const Option url{"registry", server.url()};
  EXPECT_EQ(probe_failure({url, {"registry_user", "a"}, {"registry_password", "b"}}), "no error");
  EXPECT_EQ(probe_failure({url, {"registry_token", "t"}}), "no error");
  EXPECT_EQ(probe_failure({url, {"registry_user", "a"}, {"registry_password", "c"}}),
            "the schema registry answered with status 401 when asked for its subjects: Unauthorized");
  EXPECT_EQ(probe_failure({url, {"registry_user", "a"}}), "option \"registry_password\" is missing");
  EXPECT_EQ(probe_failure({{"registry_token", "t"}}), "option \"registry_token\" needs option \"registry\"");
  EXPECT_EQ(open({}), nullptr);
}

}  // namespace
}  // namespace freshet
