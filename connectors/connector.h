#pragma once

#include <memory>
#include <stop_token>

#include "connectors/sink.h"
#include "connectors/source.h"
#include "formats/options.h"

namespace freshet {

/// A kind of other system. It has no state, and what it does not override is refused. A call that waits for the other
/// system gives up after kConnectTimeout, and as soon as it can once `stop` is requested. No error shows a secret.
class Connector {
 public:
  static constexpr std::chrono::seconds kConnectTimeout{10};

  virtual ~Connector() = default;

  /// At CREATE: checks the options and the other system, and returns the first position. Throws the cause.
  virtual std::string create_source(const SourceTarget& target, std::stop_token stop) const;

  /// Relations for which this is equal and not empty get the same identity and share one Source, so that they can
  /// change in one commit. One that is paused is left out, and its position then falls behind those of the others.
  virtual std::string sharing_key(const Relation& /*relation*/) const { return {}; }

  /// `resting` are those that share the source, but are paused.
  virtual std::unique_ptr<Source> open_source(std::span<const SourceTarget> targets,
                                              std::span<const SourceTarget> resting, std::stop_token stop) const;

  /// At ALTER, for a source that is closed and has other options or more columns than `before`: checks as at CREATE.
  /// Returns a new start if it cannot go on from the target's position.
  virtual std::optional<std::string> alter_source(const Relation& before, const SourceTarget& target,
                                                  std::stop_token stop) const;

  /// Empty if ALTER may change the option of a source or sink. Otherwise why not, and what to do instead.
  virtual std::string_view why_fixed(const Relation& relation, std::string_view option) const = 0;

  /// The position that RESET TO names.
  virtual std::string find_position(const SourceTarget& target, std::string_view point, std::stop_token stop) const;

  /// At CREATE: checks the options and the other system. Throws the cause.
  virtual void create_sink(const SinkSpec& spec, std::stop_token stop) const;
  virtual std::unique_ptr<Sink> open_sink(const SinkSpec& spec, std::stop_token stop) const;

  /// At ALTER, for a sink that is closed and has other options: checks as at CREATE, and keeps what it has delivered.
  virtual void alter_sink(const SinkSpec& spec, std::stop_token stop) const { create_sink(spec, std::move(stop)); }

  /// After a DROP, or a CREATE that came to nothing: frees what the other system holds for a source or sink, which is
  /// closed. `others` still share it. An error becomes a warning, and its hint says what to remove by hand.
  virtual void release(const Relation& /*relation*/, std::span<const RelationPtr> /*others*/) const {}
};

/// Of a relation that has one. Throws if its name is unknown.
const Connector& connector_of(const Relation& relation);

/// The relation's options for its connector, without `connector` itself.
inline ConnectorOptions options_of(const Relation& relation) { return ConnectorOptions(relation.connector->options); }

}  // namespace freshet
