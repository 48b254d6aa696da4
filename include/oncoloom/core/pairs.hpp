#pragma once

#include <string>
#include <vector>

#include "oncoloom/core/names.hpp"

namespace oncoloom {

/// Pairs of a cell line and a drug. Each name is held once, since a screen repeats it hundreds of times.
struct Pairs {
  std::string source;  ///< For messages.
  Names cell_names;
  Names drug_names;
  Indices cells;  ///< For each pair, a position among the names.
  Indices drugs;
  std::vector<float> responses;  ///< NaN where missing; empty if only the pairs were asked for.
  Indices lines;                 ///< Where each pair stands in the source, if there is one.

  [[nodiscard]] std::size_t size() const { return cells.size(); }
  [[nodiscard]] const std::string& cell(std::size_t pair) const { return cell_names[cells[pair]]; }
  [[nodiscard]] const std::string& drug(std::size_t pair) const { return drug_names[drugs[pair]]; }

  /// Some of the pairs, with all the names.
  [[nodiscard]] Pairs select(std::span<const Index> rows) const {
    Pairs some{source, cell_names, drug_names, pick(cells, rows), pick(drugs, rows)};
    if (!responses.empty()) some.responses = pick(responses, rows);
    return some;
  }

  /// Every cell line with every drug, cell line by cell line.
  [[nodiscard]] static Pairs all(Names cell_names, Names drug_names) {
    Pairs every{.cell_names = std::move(cell_names), .drug_names = std::move(drug_names)};
    for (Index cell = 0; cell < every.cell_names.size(); ++cell) {
      every.cells.insert(every.cells.end(), every.drug_names.size(), cell);
      for (Index drug = 0; drug < every.drug_names.size(); ++drug) every.drugs.push_back(drug);
    }
    return every;
  }
};

}  // namespace oncoloom
