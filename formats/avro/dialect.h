#pragma once

#include "formats/typed/framing.h"

namespace freshet::avro {

extern const typed::Dialect kDialect;

}  // namespace freshet::avro
