#pragma once

#include "io/records.hpp"
#include "oncoloom/core/table.hpp"

namespace oncoloom::io {

[[nodiscard]] bool is_maf(const Records& records);

/// Every sample of the MAF, by every gene that has a protein-changing call; both in name order.
[[nodiscard]] BinaryTable read_maf(Records& records, Monitor& monitor);

}  // namespace oncoloom::io
