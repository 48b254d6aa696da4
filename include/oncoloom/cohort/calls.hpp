#pragma once

#include <optional>
#include <vector>

#include "oncoloom/cohort/matrix.hpp"

/// The 0/1 matrices of alterations and of expression changes.
namespace oncoloom::cohort {

/// Samples x genes, both in name order. A cell that is `unknown` is 0 in `values`.
struct Calls : BinaryTable {
  BitMatrix unknown;
};

struct SgaInputs {
  BinaryTable mutations;
  /// Thresholded copy number, from -2 to 2. A gene may have several columns.
  std::optional<Table<double>> copy_number;
  Names sequenced;                   ///< Empty means the samples of the MAF.
  const Sheet* panel_map = nullptr;  ///< Each sample's gene panel; none means the whole exome.
  std::vector<GeneSet> panels;
  NameMap rename;
};

/// A gene is altered by a mutation or a copy number of -2 or 2. Otherwise it is unknown if it is off the
/// sample's panel, or if its copy number is missing there but not everywhere. Genes never altered are left
/// out.
[[nodiscard]] Calls alterations(SgaInputs inputs, Monitor& monitor);

struct DegOptions {
  /// Percentiles of fewer normals are little more than their extremes.
  std::size_t min_normals = 10;
};

/// A tumour's gene is changed if it lies strictly outside the 2.5 to 97.5 percentiles of its tissue's
/// normals. `samples` gives each sample's tissue, and may say which are normal; otherwise TCGA's barcodes do.
/// Without it all samples are one tissue.
[[nodiscard]] Calls expression_changes(const Table<double>& expression, const Sheet* samples,
                                       const DegOptions& options, Monitor& monitor);

}  // namespace oncoloom::cohort
