#include "common/error.h"

#include <new>

namespace freshet {

Error&& Error::at(size_t byte_offset) && {
  position = byte_offset;
  return std::move(*this);
}

Error&& Error::with_detail(std::string text) && {
  detail = std::move(text);
  return std::move(*this);
}

Error&& Error::with_hint(std::string text) && {
  hint = std::move(text);
  return std::move(*this);
}

Error&& Error::with_context(std::string text) && {
  context = std::move(text);
  return std::move(*this);
}

Error&& Error::about(Subject names) && {
  subject = std::move(names);
  return std::move(*this);
}

Error unsupported(std::string_view what, std::string hint) {
  return Error(sqlstate::kFeatureNotSupported, std::string(what) + " is not supported").with_hint(std::move(hint));
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {sqlstate::kOutOfMemory, "out of memory"};
  } catch (const std::exception& error) {
    return {sqlstate::kInternalError, error.what()};
  }
}

}  // namespace freshet
