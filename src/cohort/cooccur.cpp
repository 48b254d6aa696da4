#include "cohort/pairing.hpp"
#include "oncoloom/cohort/ranking.hpp"
#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/ranking.hpp"

namespace oncoloom::cohort {

std::vector<Cooccurrence> cooccur(const FeatureTable& table, std::size_t top, Monitor& monitor) {
  const FeatureBits bits = table.bits("oncoloom-prep sga makes such a matrix");
  const auto samples = static_cast<Index>(table.samples.size());
  Indices carriers(table.features.size());
  Indices known(table.features.size());
  for (std::size_t j = 0; j < carriers.size(); ++j) {
    carriers[j] = compute::count_ones(bits.ones.row(j));
    known[j] = compute::count_ones(bits.known.row(j));
  }
  Indices genes = order_by_name(table.features);
  std::erase_if(genes, [&](Index j) { return carriers[j] == 0; });
  genes = largest(carriers, top, genes);
  monitor.dropped(fmt::format("features outside the {} most altered", genes.size()),
                  missing_from(table.features, pick(table.features, genes)));

  const auto test = [&](Index a, Index b) {
    // Of a's `count` samples in `of_a`, those known for b.
    const auto known_for = [&](Index other, std::span<const Word> own, Index count) {
      return known[other] == samples ? count : compute::count_shared(own, bits.known.row(other));
    };
    const Index both = compute::count_shared(bits.ones.row(a), bits.ones.row(b));
    const Index only_a = known_for(b, bits.ones.row(a), carriers[a]) - both;
    const Index only_b = known_for(a, bits.ones.row(b), carriers[b]) - both;
    const Index all = known_for(b, bits.known.row(a), known[a]);
    const stats::TwoByTwo counts{both, only_a, only_b, all - both - only_a - only_b};
    return Cooccurrence{a, b, counts, all > 0 ? stats::fisher_two_sided(counts) : not_available};
  };
  const Pairing<Cooccurrence> pairing(genes.size(), genes.size(), true, true, "lower --top");
  std::vector<Cooccurrence> rows = pairing.run(monitor, [&](std::size_t first, std::size_t last, auto& own) {
    for (std::size_t i = first; i < last; ++i) {
      for (std::size_t j = i + 1; j < genes.size(); ++j) own.push_back(test(genes[i], genes[j]));
    }
  });
  adjust_and_rank(rows);
  return rows;
}

}  // namespace oncoloom::cohort
