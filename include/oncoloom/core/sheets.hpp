#pragma once

#include "oncoloom/core/table.hpp"

namespace oncoloom {

/// Some columns of a sheet, which still know where they stood.
[[nodiscard]] inline Sheet with_columns(const Sheet& sheet, const Indices& cols) {
  return {{sheet.source, sheet.samples, pick(sheet.features, cols)},
          sheet.id_title,
          pick(sheet.columns, cols),
          sheet.lines,
          sheet.fields.empty() ? sheet.fields : pick(sheet.fields, cols)};
}

}  // namespace oncoloom
