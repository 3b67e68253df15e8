#include <fmt/core.h>

#include <utility>

#include "common/utf8.h"
#include "formats/byte_masks.h"
#include "formats/json/json_copy.h"

namespace freshet {
namespace {

constexpr size_t kSignatureBytes = 2;

/// Strings in JSON end as CSV's do that have a backslash for their escape.
const CopyFormat& json_quoting() {
  static const CopyFormat format{.kind = CopyFormat::Kind::Csv, .quote = '"', .escape = '\\'};
  return format;
}

/// Whether the line after the line end at `at` opens an object where the record before, `depth` deep, has no use for
/// one.
bool starts_next_record(std::string_view text, size_t at, size_t depth) {
  if (at + 1 == text.size() || text[at + 1] != '{') return false;
  const char last = text[text.find_last_not_of(" \t\r\n", at)];
  if (last != '[' && last != ':' && last != ',') return true;
  return last == ',' && depth == 1 && text.front() == '{';
}

/// The size of the object or array that `text` starts with, if it ends there.
std::optional<size_t> container_size(std::string_view text, const CopyFormat& strings) {
  return run_vectorized([&]() __attribute__((always_inline)) -> std::optional<size_t> {
    Quoting quoting(strings);
    size_t depth = 0;
    for (size_t offset = 0; offset < text.size(); offset += ByteGroup::kSize) {
      const ByteGroup group(text, offset);
      const uint64_t literal = quoting.next(group).literal;
      const uint64_t opens = (group.equal('{') | group.equal('[')) & ~literal;
      const uint64_t closes = (group.equal('}') | group.equal(']')) & ~literal;
      for (uint64_t rest = opens | closes | group.equal('\n'); rest != 0; rest &= rest - 1) {
        const uint64_t bit = rest & (0 - rest);
        const size_t at = offset + std::countr_zero(rest);
        if ((bit & opens) != 0) {
          ++depth;
        } else if ((bit & closes) != 0) {
          if (--depth == 0) return at + 1;
        } else if ((bit & literal) != 0 || starts_next_record(text, at, depth)) {
          return at;
        }
      }
    }
    return std::nullopt;
  });
}

/// The same for anything else, which the decoder will refuse: it runs to the end of its line, or of its element.
std::optional<size_t> scalar_size(std::string_view text, bool in_array) {
  bool inside = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n' || (in_array && !inside && (text[at] == ',' || text[at] == ']'))) return at;
    if (text[at] == '"') inside = !inside;
    if (inside && text[at] == '\\') ++at;
  }
  return std::nullopt;
}

Error bad_layout(std::string_view problem, size_t at) {
  return Error(sqlstate::kBadCopyFileFormat, fmt::format("invalid JSON: {}", problem)).at(at);
}

}  // namespace

std::optional<JsonBlock> JsonCopySplitter::feed(std::string_view bytes) {
  if (ended_) return std::nullopt;
  pending_.append(bytes);
  return pending_.size() >= cut_at_ ? cut(false) : std::nullopt;
}

std::optional<JsonBlock> JsonCopySplitter::finish() { return ended_ ? std::nullopt : cut(true); }

std::optional<JsonBlock> JsonCopySplitter::cut(bool at_end) {
  JsonBlock block;
  size_t at = 0;
  try {
    // UTF-16 and compressed data are told at once, before their bytes are taken for brackets.
    if (std::exchange(first_, false) && find_invalid_utf8(pending_).value_or(kSignatureBytes) < kSignatureBytes) {
      throw JsonTokens::flaw_of(pending_);
    }
    while (at < pending_.size() && !ended_) {
      const std::optional<size_t> end = is_json_space(pending_[at]) ? at + 1 : take(at, at_end, block);
      if (!end) break;
      at = *end;
    }
    if ((at_end || ended_) && place_ != Place::Outside) {
      throw bad_layout("the array is never closed", at > 0 ? at - 1 : 0).with_hint("The data may have been cut short.");
    }
  } catch (Error& error) {
    block.flaw = std::move(error);
    ended_ = true;
  }
  ended_ |= at_end;
  if (at == 0 && !ended_) {
    // Doubling keeps the search for the end of a long record linear.
    cut_at_ = std::min(2 * pending_.size(), JsonReader::kMaxRecordBytes + 1);
    return std::nullopt;
  }
  cut_at_ = CopySplitter::kBlockBytes;
  std::string next;
  if (!ended_) {
    next.reserve(2 * CopySplitter::kBlockBytes);
    next.append(pending_, at);
    pending_.resize(at);
  }
  block.bytes = std::exchange(pending_, std::move(next));
  return block;
}

std::optional<size_t> JsonCopySplitter::take(size_t at, bool at_end, JsonBlock& block) {
  const std::string_view rest = std::string_view(pending_).substr(at);
  const char first = rest.front();
  const auto enter = [&](Place place) {
    place_ = place;
    return at + 1;
  };
  if (place_ == Place::Outside) {
    if (first == '[') return enter(Place::ArrayStart);
    if (rest.starts_with(kByteOrderMark)) return at + kByteOrderMark.size();
    if (first == ',') {
      throw bad_layout("a comma stands between objects that are in no array", at)
          .with_hint("Remove the commas, or put brackets around all the objects.");
    }
  } else if (first == ']' || first == ',') {
    if (place_ == Place::AfterElement) return enter(first == ',' ? Place::AfterComma : Place::Outside);
    if (place_ == Place::ArrayStart && first == ']') return enter(Place::Outside);
    throw bad_layout(fmt::format("expected an object, but found \"{}\"", first), at);
  }

  const bool in_array = place_ != Place::Outside;
  const std::optional<size_t> size =
      first == '{' || first == '[' ? container_size(rest, json_quoting()) : scalar_size(rest, in_array);
  const std::string_view record = rest.substr(0, size.value_or(rest.size()));
  if (record.size() > JsonReader::kMaxRecordBytes) {
    throw Error(sqlstate::kProgramLimitExceeded,
                fmt::format("COPY record is longer than the limit of {} MB", JsonReader::kMaxRecordBytes >> 20))
        .at(at);
  }
  if (!size && !at_end) return std::nullopt;
  if (record == "\\." || record == "\\.\r") {  // psql sends the line that ends the data in a script.
    ended_ = met_end_marker_ = true;
    return at;
  }
  if (place_ == Place::AfterElement) throw bad_layout(R"(expected "," or "]" after an element of the array)", at);
  block.records.push_back({at, at + record.size()});
  if (in_array) place_ = Place::AfterElement;
  return at + record.size();
}

}  // namespace freshet
