#include "loa/genes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "oncoloom/core/error.hpp"

namespace oncoloom::loa {
namespace {

/// Compares as places in the genome do.
auto place(std::string_view chromosome, std::int64_t position) {
  const bool numbered = chromosome.find_first_not_of("0123456789") == std::string_view::npos;
  return std::tuple(numbered ? chromosome.size() : std::string_view::npos, chromosome, position);
}

}  // namespace

Indices in_genome_order(const std::vector<io::Variant>& variants) {
  Indices order = all_indices(variants.size());
  const auto place_of = [&](Index v) { return place(variants[v].chromosome, variants[v].position); };
  if (!std::ranges::is_sorted(order, {}, place_of)) std::ranges::stable_sort(order, {}, place_of);
  return order;
}

std::vector<Gene> locate_genes(const io::Genotypes& genotypes, std::vector<io::GeneRegion> regions,
                               Monitor& monitor) {
  const std::vector<io::Variant>& variants = genotypes.variants();
  const Indices order = in_genome_order(variants);
  const auto start_of = [](const io::GeneRegion::Span& span) { return place(span.chromosome, span.first); };
  for (auto& region : regions) std::ranges::sort(region.spans, {}, start_of);
  std::ranges::sort(regions, {}, [&](const auto& region) {
    return std::pair(start_of(region.spans.front()), std::string_view(region.name));
  });

  std::vector<Gene> genes;
  Names empty;
  const auto place_of = [&](Index v) { return place(variants[v].chromosome, variants[v].position); };
  for (const auto& region : regions) {
    Gene gene{region.name};
    auto next = order.begin();  // spans may overlap, and a variant counts once
    for (const auto& span : region.spans) {
      const auto first = std::ranges::lower_bound(next, order.end(), start_of(span), {}, place_of);
      next = std::ranges::upper_bound(first, order.end(), place(span.chromosome, span.last), {}, place_of);
      gene.variants.insert(gene.variants.end(), first, next);
    }
    if (gene.variants.empty()) {
      empty.push_back(region.name);
    } else {
      genes.push_back(std::move(gene));
    }
  }
  if (genes.empty()) {
    const io::Variant& variant = variants[order.front()];
    const auto& span = regions.front().spans.front();
    throw InputError(
        fmt::format(
            "no gene covers a variant of {}: its first is at {}:{}, and the first gene is {} at {}:{}-{}",
            genotypes.source, variant.chromosome, variant.position, regions.front().name, span.chromosome,
            span.first, span.last),
        "check that both files use the same genome build and chromosome names");
  }
  monitor.dropped(fmt::format("genes that cover no variant of {}", genotypes.source), empty);
  return genes;
}

}  // namespace oncoloom::loa
