#include "oncoloom/loa/inspect.hpp"

#include <fmt/format.h>

#include "loa/network.hpp"
#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::loa {
namespace {

Embedding embed(const Network& network, Approach approach, Random random, Monitor& monitor) {
  const std::size_t variants = network.node_of.size();
  if (!network.can_be_divided()) {
    return {Matrix<double>(2, 1), {static_cast<double>(variants)}, Indices(variants)};
  }
  if (approach == Approach::gmf_pca) return embed_by_pca(network);
  if (approach == Approach::gmf_nmf) return embed_by_nmf(network);
  const Matrix<Index> walks = random_walks(network, random);
  return embed_walks(walks, variants, random, monitor);
}

/// Variants that share a point join first, at no height.
std::vector<Merge> tree_of_variants(const Embedding& embedding) {
  std::vector<Merge> tree;
  Indices first_at(embedding.counts.size(), absent);
  for (Index v = 0; v < embedding.point_of.size(); ++v) {
    Index& first = first_at[embedding.point_of[v]];
    if (first == absent) {
      first = v;
    } else {
      tree.push_back({first, v, 0});
    }
  }
  for (const Merge& merge : learn::ward_tree(embedding.points, embedding.counts)) {
    tree.push_back({first_at[merge.first], first_at[merge.second], merge.height});
  }
  return tree;
}

}  // namespace

Inspection inspect(const Cohort& cohort, const Selection& selection, Approach approach,
                   const Options& options, run::Scheduler& scheduler) {
  const Gene gene = locate_genes(cohort.genotypes, selection, scheduler.monitor()).front();
  const Study study(cohort, options, scheduler);
  const GeneData data = study.read(gene);
  if (data.kept.empty() || data.kept.size() > options.max_variants) {
    throw InputError(fmt::format("{} has {} usable variants, and a network needs 1 to {}", gene.name,
                                 data.kept.size(), options.max_variants),
                     "see --min-freq, --region and --max-variants");
  }
  Inspection result{gene.name, pick(gene.variants, data.kept), pick(data.read.of_ref, data.kept)};
  Names unused;
  for (Index v = 0; v < gene.variants.size(); ++v) {
    if (!std::ranges::binary_search(data.kept, v)) {
      unused.emplace_back(cohort.genotypes.variants()[gene.variants[v]].id);
      continue;
    }
    const Half& half = study.training();
    result.cases.push_back(compute::count_ones(half.of(data.read.bits, v).first(half.case_words())));
    result.controls.push_back(data.carriers[0][v] - result.cases.back());
  }
  scheduler.monitor().dropped("variants with too few training carriers, or over 10% of their calls missing",
                              unused);

  Network network = build_network(data, study.training(), options.epsilon);
  const Embedding embedding =
      embed(network, approach, scheduler.random("unit").derive(unit_id(gene)), scheduler.monitor());
  result.embedding = embedding.points.select(all_indices(embedding.points.rows()), embedding.point_of);
  result.tree = tree_of_variants(embedding);
  result.modules = embedding.modules(options.max_modules);
  result.node_loa = std::move(network.loa);
  result.node_of = std::move(network.node_of);
  return result;
}

}  // namespace oncoloom::loa
