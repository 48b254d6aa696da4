#pragma once

#include "oncoloom/io/source.hpp"

namespace oncoloom::io {

/// Whether the file is a MAF or a bare list of calls, which read_binary_table() holds as bits.
[[nodiscard]] bool is_maf(const Source& source);

}  // namespace oncoloom::io
