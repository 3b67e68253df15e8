// ALTER STREAM | TABLE | VIEW | SINK ... SET (options) and RESET (options).

#include <algorithm>
#include <set>

#include "parser/parser.h"
#include "parser/secrets.h"
#include "planner/statements/ddl/connector_link.h"
#include "planner/statements/ddl/ddl.h"
#include "planner/statements/ddl/definition_text.h"
#include "planner/statements/ddl/dependencies.h"
#include "planner/statements/ddl/objects.h"
#include "planner/statements/ddl/stream_options.h"
#include "planner/statements/options.h"
#include "planner/statements/relations.h"

namespace freshet::planner {
namespace {

constexpr const char* kReplaceView = "Use CREATE OR REPLACE VIEW with the options that it should have.";

Error cannot_change(const ast::Option& option, std::string hint) {
  return unsupported(fmt::format("changing option \"{}\"", option.name.text), std::move(hint)).at(option.name.position);
}

/// Where no lateness is allowed, such a view was planned to show each row once, at the horizon.
void refuse_views_that_emit_once(const Context& context, const Relation& stream, const ast::Option& option) {
  std::set<RelationId> readers{stream.id};
  add_dependents(context, readers);
  for (const RelationId id : readers) {
    const RelationPtr view = context.catalog.find(id);
    if (view == nullptr || !view->is_view()) continue;
    if (std::get<ast::CreateView>(parse(view->definition).front().node).emit != ast::Emit::OnWindowClose) continue;
    throw unsupported(fmt::format("raising allowed_lateness from 0 under {}", describe(context, id)),
                      "With EMIT ON WINDOW CLOSE it was planned never to correct a row. Drop it and create it again "
                      "afterwards, or give it EMIT FINAL.")
        .at(option.name.position);
  }
}

/// The swap would undo the change, since it brings the options of its own statement.
void refuse_while_replaced(const Context& context, const Relation& view, size_t position) {
  for (const auto& [id, other] : context.catalog.relations()) {
    if (!other->build || other->build->replaces != view.id) continue;
    throw error_at(position, sqlstate::kObjectInUse, "{} is still being replaced", describe(view))
        .with_hint("freshet.backfills tells how far that has come.");
  }
}

class OptionSetter {
 public:
  /// The change starts with the relation and its companions.
  OptionSetter(Context& context, bool reset, CatalogChange& change)
      : context_(context), reset_(reset), change_(change) {}

  /// `text` is the option as typed.
  void set(const ast::Option& option, std::string_view text) {
    text_ = reset_ ? "" : text;
    if (relation().sink) {
      set_of_sink(option);
    } else if (relation().kind == RelationKind::Stream || relation().kind == RelationKind::Table) {
      set_of_input(option);
    } else {
      set_of_view(option);
    }
    respell(relation(), option);
  }

  void finish(size_t position) {
    if (!relation().event_time) return;
    check_feedable(relation(), {.name = {.position = position}});
    if (relation().event_time->late_stream != 0) {
      Relation& late = change_.relations[1];
      late.retention = retention_of_late_rows(relation());
      late.definition = relation().definition;
    } else if (relation().event_time->late_rows == LateRows::SideOutput) {
      require_create_in(context_.rights, context_.catalog, relation().schema_name);
      change_.relations.push_back(side_output_of(context_, relation(), context_.catalog.next_id(), position));
    }
  }

 private:
  Relation& relation() { return change_.relations.front(); }

  void respell(Relation& changed, const ast::Option& option) const {
    set_option_text(changed.definition, option.name.text, text_);
    if (changed.connector) changed.definition = with_secret_options_hidden(changed.definition);
  }

  void set_of_input(const ast::Option& option) {
    Relation* stream = relation().kind == RelationKind::Stream ? &relation()
                       : relation().versions                   ? &change_.relations[1]
                                                               : nullptr;
    const bool was_strict = stream != nullptr && stream->event_time && stream->event_time->allowed_lateness == 0;
    if (stream != nullptr && (reset_ ? reset_stream_option : apply_stream_option)(*stream, option)) {
      if (was_strict && stream->event_time->allowed_lateness > 0)
        refuse_views_that_emit_once(context_, *stream, option);
    } else if (relation().connector || option.name.text == "connector") {
      set_of_connector(option);
    } else {
      throw unknown_option(option, known_options(stream));
    }
  }

  void set_of_view(const ast::Option& option) {
    const std::string& name = option.name.text;
    Relation& view = relation();
    if (view.kind == RelationKind::NamedQuery || name == "materialized") {
      throw cannot_change(option, "Drop the view and create it again. With materialized = false it has no options.");
    }
    if (name == "on_error") {
      view.fail_on_error = !reset_ && choice_of(option, {"skip", "fail"}) == 1;
    } else if (name == "state_ttl" || name == "retention") {
      std::optional<int64_t>& duration = name == "retention" ? view.row_retention : view.state_ttl;
      // Only a view that was made with it keeps the times that it goes by.
      if (duration.has_value() == reset_) {
        throw unsupported(fmt::format("{} option \"{}\" of a view", reset_ ? "removing" : "adding", name), kReplaceView)
            .at(option.name.position);
      }
      if (!reset_) duration = name == "retention" ? duration_of(option) : positive_duration_of(option);
    } else if (name == "match_max_attempts" || name == "match_max_rows" || name == "history" ||
               name == "backfill_rate") {
      throw cannot_change(option, kReplaceView);
    } else {
      throw unknown_option(option, "ALTER VIEW takes on_error, retention and state_ttl.");
    }
  }

  void set_of_sink(const ast::Option& option) {
    const std::string& name = option.name.text;
    if (name == "key" || name == "partition_by" || name == "snapshot") {
      throw cannot_change(option, "What the sink has sent depends on it. Create another sink.");
    }
    if (name != "spool_bytes") return set_of_connector(option);
    context_.rights.require_superuser("change a sink's spool");
    relation().sink->spool_bytes = reset_ ? SinkRules().spool_bytes : std::max<int64_t>(1, bytes_of(option));
  }

  /// The connector says later whether it can follow.
  void set_of_connector(const ast::Option& option) {
    if (option.name.text == "connector") {
      throw cannot_change(option, fmt::format("Create another {}.", kind_name(relation().kind)));
    }
    context_.rights.require_superuser("use a connector");
    set_in_link(relation(), option);
    if (option.name.text != "dsn") return;

    // Tables that share a source share its connection.
    for (const auto& [id, other] : context_.catalog.relations()) {
      if (id == relation().id || !other->connector || other->connector->identity != relation().connector->identity) {
        continue;
      }
      Relation& sharer = change_.relations.emplace_back(*other);
      set_in_link(sharer, option);
      respell(sharer, option);
      context_.notices.push_back({.message = fmt::format("{} shares the source, and follows", describe(sharer))});
    }
  }

  void set_in_link(Relation& linked, const ast::Option& option) const {
    const size_t removed =
        std::erase_if(linked.connector->options, [&](const Option& old) { return old.name == option.name.text; });
    if (!reset_) return add_connector_option(linked, option);
    if (removed > 0) return;
    context_.notices.push_back({.message = fmt::format("option \"{}\" is not set, skipping", option.name.text)});
  }

  Context& context_;
  const bool reset_;
  CatalogChange& change_;
  std::string_view text_;  // Of the option at hand.
};

}  // namespace

planned::ChangeCatalog plan_action(Context& context, const ast::SetOptions& syntax) {
  planned::ChangeCatalog plan{.tag = alter_tag(syntax.object),
                              .names = syntax.object.name.name + (syntax.reset ? " RESET" : " SET")};
  const RelationPtr old = find_altered_relation(context, syntax.object, syntax.if_exists);
  if (old == nullptr) return plan;
  refuse_while_replaced(context, *old, syntax.object.name.position);
  check_distinct(syntax.options);
  plan.change.relations = with_companions(context.catalog, *old);

  // The positions in `syntax` count from the start of all that the client sent.
  const std::vector<ast::Option> typed = std::get<ast::SetOptions>(parse(context.text).front().node).options;
  OptionSetter setter(context, syntax.reset, plan.change);
  for (size_t i = 0; i < typed.size(); ++i) {
    setter.set(syntax.options[i], context.text.substr(typed[i].name.position, typed[i].end - typed[i].name.position));
  }
  setter.finish(syntax.object.name.position);
  return plan;
}

}  // namespace freshet::planner
