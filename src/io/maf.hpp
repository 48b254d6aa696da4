#pragma once

#include "io/records.hpp"
#include "oncoloom/io/annotations.hpp"

namespace oncoloom::io {

[[nodiscard]] bool is_maf(const Records& records);
[[nodiscard]] Maf read_maf(Records& records, const MafOptions& options, Monitor& monitor);

}  // namespace oncoloom::io
