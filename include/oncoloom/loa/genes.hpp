#pragma once

#include <string>
#include <vector>

#include "oncoloom/io/genotypes.hpp"

namespace oncoloom::loa {

/// Which genes, and which parts of them, to analyse.
struct Selection {
  std::vector<io::GeneRegion> genes;
  std::vector<io::Span> regions;  ///< If there are any, variants outside them are left out.
  /// Accept that most genes cover no variant, which otherwise suggests different genome builds.
  bool allow_empty = false;

  /// Keeps the genes with these names, in any letter case. Reports the names that no gene has, and throws
  /// InputError if that is all. `source` is the file of the genes.
  void keep(const Names& names, const std::string& source, Monitor& monitor);
  /// Spans that hold every selected variant; none if that is unknown.
  [[nodiscard]] std::vector<io::Span> spans() const;
};

struct Gene {
  std::string name;
  Indices variants;  ///< In genome order.
};

/// The genes that have a variant, in genome order. Throws InputError if the genes do not fit the genotypes.
[[nodiscard]] std::vector<Gene> locate_genes(const io::Genotypes& genotypes, const Selection& selection,
                                             Monitor& monitor);

}  // namespace oncoloom::loa
