#pragma once

#include <memory>
#include <optional>

#include "server/http/body.h"
#include "server/http/response.h"
#include "server/http/service.h"

namespace freshet::http {

/// One request and its answer: what a route works with.
struct Exchange {
  Service& service;
  Link& link;
  RequestReader& reader;
  const Request& request;
  Response& response;
  Body body{link, reader, request};
  std::string_view tail;  ///< What the star in the route's path stands for, not decoded.
  std::optional<Admission> admission;

  /// Inside a catch block: what the client is to be told of the exception in flight.
  Refusal current_refusal() const;
};

/// A session for one request, as the role that has logged in. While it exists, the server can interrupt it.
class RequestSession {
 public:
  RequestSession(Exchange& exchange, Client& client);
  RequestSession(const RequestSession&) = delete;
  ~RequestSession() { link_.set_session(nullptr); }

  Session* operator->() const { return session_.get(); }

 private:
  Link& link_;
  std::unique_ptr<Session> session_;
};

/// The client of a request's session. It refuses whatever its route does not override.
class RouteClient : public Client {
 public:
  void describe(const ResultColumns& /*columns*/, const Formats& /*formats*/) override {}
  void rows(const Batch& /*batch*/, const Formats& /*formats*/) override {}
  void complete(std::string_view /*tag*/) override {}
  void notice(const Notice& notice) override;
  void begin_copy_in(size_t columns, Format format) override;
  std::optional<std::string_view> read_copy_data() override { return std::nullopt; }
  void begin_copy_out(size_t columns, Format format) override;
  void write_copy_record(std::string_view /*record*/) override {}
  void end_copy_out() override {}
  void begin_subscription() override;

  /// Those so far, as a JSON array.
  std::string notices() const { return notices_ + ']'; }

 private:
  std::string notices_ = "[";
};

}  // namespace freshet::http
