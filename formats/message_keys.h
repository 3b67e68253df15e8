#pragma once

// The keys of messages. Their format is the values' unless `key_format` names another. It gets the values' options,
// but for those that describe a value alone, and any option key_X as X.

#include "formats/messages.h"

namespace freshet {

class KeyOpener {
 public:
  /// `options` are as they stand before the values' format takes any.
  KeyOpener(const MessageSpec& spec, const RecordFormat& value_format, ConnectorOptions options);

  /// These take the options that start with key_, after the values' format has had its turn. Rows have just the key's
  /// columns. A key of one column is also read from its bare text.
  std::unique_ptr<RecordDecoder> open_decoder(ConnectorOptions& options);
  std::unique_ptr<RecordEncoder> open_encoder(ConnectorOptions& options);

 private:
  template <class Open>
  auto open(ConnectorOptions& options, Open open_format);

  RecordSpec spec_;
  RecordFormat format_;
  std::vector<Option> inherited_;
};

}  // namespace freshet
