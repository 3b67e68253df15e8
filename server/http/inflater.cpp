#include "server/http/inflater.h"

#include <fmt/core.h>

#define ZLIB_CONST
#include <zlib.h>

#include "server/http/link.h"
#include "server/http/refusal.h"

namespace freshet::http {

Inflater::Inflater() : stream_(std::make_unique<z_stream>()), output_(Link::kPieceBytes, '\0') {
  constexpr int kEitherHeader = 32;
  if (inflateInit2(stream_.get(), MAX_WBITS + kEitherHeader) != Z_OK) throw std::bad_alloc();
}

Inflater::~Inflater() { inflateEnd(stream_.get()); }

void Inflater::give(std::string_view packed) {
  stream_->next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream_->avail_in = static_cast<uInt>(packed.size());
}

std::string_view Inflater::take() {
  stream_->next_out = reinterpret_cast<Bytef*>(output_.data());
  stream_->avail_out = static_cast<uInt>(output_.size());
  while (stream_->avail_out > 0 && (in_member_ || stream_->avail_in > 0)) {
    if (!in_member_) inflateReset(stream_.get());
    const int result = inflate(stream_.get(), Z_NO_FLUSH);
    in_member_ = result != Z_STREAM_END;
    if (result == Z_BUF_ERROR) break;  // It needs more input.
    if (result == Z_OK || result == Z_STREAM_END) continue;
    throw bad_request(fmt::format("the body is not what its Content-Encoding says: {}",
                                  stream_->msg != nullptr ? stream_->msg : zError(result)));
  }
  return {output_.data(), output_.size() - stream_->avail_out};
}

void Inflater::finish() const {
  if (in_member_) throw bad_request("the compressed body is cut off");
}

}  // namespace freshet::http
