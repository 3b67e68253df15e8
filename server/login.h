#pragma once

#include <optional>

#include "server/gate/gate.h"
#include "server/wire/reader.h"
#include "server/wire/writer.h"

namespace freshet {

class Server;

/// The conversation from the client's first byte to AuthenticationOk, which must end within the startup timeout. Gives
/// nothing after a cancel request. Throws what the client is to be told, and no Error holds a secret.
std::optional<Admission> log_in(Server& server, wire::Socket& socket, wire::Reader& reader, wire::Writer& writer);

}  // namespace freshet
