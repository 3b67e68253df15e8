#pragma once

#include "formats/typed/framing.h"

namespace freshet::protobuf {

extern const typed::Dialect kDialect;

}  // namespace freshet::protobuf
