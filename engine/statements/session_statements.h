#pragma once

// The statements that act on the session itself: its settings, cursors and prepared statements.

#include "engine/statements/invocation.h"

namespace freshet {

Started run(const Invocation& invocation, const planned::ShowSetting& show);
Tag run(const Invocation& invocation, const planned::SetSetting& set);
Tag run(const Invocation& invocation, const planned::Discard& discard);
Tag run(const Invocation& invocation, const planned::Unlisten& unlisten);

Tag run(const Invocation& invocation, const planned::DeclareCursor& declare);
Started run(const Invocation& invocation, const planned::Fetch& fetch);
Tag run(const Invocation& invocation, const planned::CloseCursor& close);

Tag run(const Invocation& invocation, const planned::Prepare& prepare);
Started run(const Invocation& invocation, const planned::Execute& execute);
Tag run(const Invocation& invocation, const planned::Deallocate& deallocate);

}  // namespace freshet
