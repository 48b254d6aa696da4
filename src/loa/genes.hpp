#pragma once

#include <string>
#include <vector>

#include "oncoloom/io/genotypes.hpp"

namespace oncoloom::loa {

struct Gene {
  std::string name;
  Indices variants;  ///< In genome order.
};

/// By chromosome (numbers first, in numeric order) and position; those at one position stay in file order.
[[nodiscard]] Indices in_genome_order(const std::vector<io::Variant>& variants);

/// The genes that cover a variant, in genome order. Throws InputError if there is none.
[[nodiscard]] std::vector<Gene> locate_genes(const io::Genotypes& genotypes,
                                             std::vector<io::GeneRegion> regions, Monitor& monitor);

/// More than a tenth of the samples have no call.
[[nodiscard]] inline bool is_poorly_called(const io::Carriers& carriers, std::size_t variant) {
  return std::size_t{10} * carriers.missing[variant] > carriers.bits.cols();
}

}  // namespace oncoloom::loa
