#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "planner/binder/grouping.h"
#include "planner/binder/window_definition.h"

namespace freshet::planner {

struct WindowRequest {
  plan::WindowCall::Kind kind = plan::WindowCall::Kind::Aggregate;
  AggregateRequest function;  ///< For the other kinds, only `inputs`, which are the arguments.
  WindowDefinition window;

  bool operator==(const WindowRequest&) const = default;
};

/// The calls with OVER of one SELECT, and the windows that it names.
class WindowCalls {
 public:
  WindowCalls(Context& context, const Scope& scope, Grouping& grouping, std::span<const ast::NamedWindow> named);

  /// Sets the request's window, and gives the column that stands for the call.
  Expr add(WindowRequest request, const ast::Window& over, size_t position);

  /// Visits each expression that a call reads, with the call's position.
  void for_each_input(const std::function<void(Expr&, size_t)>& visit);

  /// Gives the columns of `input`, which the calls read, and more.
  Node build(Node input);

  /// Restates an expression over the result of build().
  void resolve(Expr& value) const;

 private:
  struct Call {
    WindowRequest request;
    size_t position = 0;
    uint32_t column = 0;
  };

  WindowDefinition bind(const ast::Window& syntax);

  Grouping& grouping_;
  ExpressionBinder binder_;
  std::map<std::string, WindowDefinition> named_;
  std::vector<Call> calls_;
};

}  // namespace freshet::planner
