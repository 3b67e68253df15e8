#include "functions/builtins.h"
#include "functions/bytes/byte_text.h"
#include "functions/json/json_text.h"
#include "functions/throwing.h"

namespace freshet::functions {
namespace json {
namespace {

class Printer {
 public:
  Printer(std::string& out, Style style) : out_(out), start_(out.size()), style_(style) {}

  void print(const Node& node, size_t depth) {
    switch (node.kind()) {
      case Kind::Null:
        out_ += "null";
        break;
      case Kind::Boolean:
        out_ += node.boolean() ? "true" : "false";
        break;
      case Kind::Number:
        node.number().print(out_);
        break;
      case Kind::String:
        print_string(out_, node.string());
        break;
      case Kind::Array:
      case Kind::Object:
        print_container(node, depth);
        break;
    }
    check_printed_size(out_.size() - start_);
  }

 private:
  static constexpr size_t kIndent = 4;

  void print_container(const Node& node, size_t depth) {
    out_ += node.is_array() ? '[' : '{';
    for (size_t i = 0; i < node.size(); ++i) {
      if (i > 0) out_ += style_ == Style::Pretty ? "," : ", ";
      break_line(depth + 1);
      if (node.is_object()) {
        print_string(out_, node.name(i));
        out_ += ": ";
      }
      print(node[i], depth + 1);
    }
    break_line(depth);
    out_ += node.is_array() ? ']' : '}';
  }

  void break_line(size_t depth) {
    if (style_ == Style::Pretty) out_.append(1, '\n').append(depth * kIndent, ' ');
  }

  std::string& out_;
  size_t start_;
  Style style_;
};

String printed(CallContext& context, const Node& node, Style style) {
  std::string text;
  print(text, node, style);
  return keep_text(context, text);
}

String pretty(CallContext& context, const Jsonb& document) { return printed(context, Node(document), Style::Pretty); }

}  // namespace

void print_string(std::string& out, std::string_view text) {
  out += '"';
  for (const char c : text) {
    if (static_cast<uint8_t>(c) >= ' ' && c != '"' && c != '\\') {
      out += c;
    } else if (const size_t which = std::string_view("\"\\\b\f\n\r\t").find(c); which != std::string_view::npos) {
      out += {'\\', R"("\bfnrt)"[which]};
    } else {
      out += {'\\', 'u', '0', '0', kHexDigits[c >> 4], kHexDigits[c & 15]};
    }
  }
  out += '"';
}

void print(std::string& out, const Node& node, Style style) { Printer(out, style).print(node, 0); }

std::optional<String> as_text(CallContext& context, const Node& node) {
  if (node.kind() == Kind::Null) return std::nullopt;
  return node.kind() == Kind::String ? String(node.string()) : printed(context, node, Style::Plain);
}

}  // namespace json

void register_json_output(Registry& registry) { registry.add_throwing<json::pretty>("jsonb_pretty"); }

}  // namespace freshet::functions
