#include "loa/gene_unit.hpp"

#include <algorithm>
#include <map>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/loa/network.hpp"

namespace oncoloom::loa {
namespace {

/// The columns of a unit's table of modules.
enum Column : unsigned char {
  cases = 0,
  controls = 1,
  p = 2,
  per_half = 3,
  odds = 6,
  odds_low = 7,
  odds_high = 8,
  width = 9
};

std::string key(Approach approach, std::string_view what) {
  return std::string(approach_names[static_cast<std::size_t>(approach)]) + "." + std::string(what);
}

bool needs_network(Approach approach) {
  return approach != Approach::ctrl_gla && approach != Approach::ctrl_inv;
}

std::vector<Indices> members_of(const Indices& labels) {
  std::vector<Indices> members(labels.empty() ? 0 : std::ranges::max(labels) + 1);
  for (Index v = 0; v < labels.size(); ++v) members[labels[v]].push_back(v);
  return members;
}

/// Each variant's module under each approach that applies.
std::map<Approach, Indices> partition(const BitMatrix& training, const Half& half, const Options& options,
                                      run::Unit& unit) {
  const std::size_t count = training.rows();
  std::map<Approach, Indices> labels;
  for (const Approach approach : options.approaches) {
    if (needs_network(approach) && count > options.max_variants) continue;
    labels[approach] = approach == Approach::ctrl_inv ? all_indices(count) : Indices(count);
  }
  if (count < 3 || labels.empty() || !needs_network(labels.begin()->first)) return labels;
  Network network = build_network(training, half.case_words(), options.epsilon);
  if (std::ranges::all_of(network.loa.flat(), [](float value) { return value == 0; })) return labels;

  if (labels.contains(Approach::lcw_sg)) {
    Stage stage(unit.monitor, 0, 0.7);
    labels[Approach::lcw_sg] = skipgram_modules(network, options.max_modules, unit.random, stage);
  }
  if (labels.contains(Approach::gmf_pca)) {
    labels[Approach::gmf_pca] = pca_modules(network, options.max_modules);
  }
  if (labels.contains(Approach::gmf_nmf)) {
    labels[Approach::gmf_nmf] = nmf_modules(std::move(network), options.max_modules);
  }
  return labels;
}

Matrix<double> test_modules(Approach approach, const Indices& labels, const std::array<Half, 2>& halves,
                            const std::array<BitMatrix, 2>& carriers) {
  const std::vector<Indices> modules = members_of(labels);
  Matrix<double> table(modules.size(), width);
  for (std::size_t m = 0; m < modules.size(); ++m) {
    std::vector<stats::TwoByTwo> strata;
    for (std::size_t h = 0; h < halves.size(); ++h) {
      // A single variant's carriers count as active even where everyone carries it.
      strata = approach == Approach::ctrl_inv ? halves[h].tabulate(carriers[h].row(m))
                                              : halves[h].tabulate(halves[h].active(carriers[h], modules[m]));
      const std::span<double> cells = table.row(m).subspan(h * per_half);
      for (const stats::TwoByTwo& stratum : strata) {
        cells[cases] += stratum.a;
        cells[controls] += stratum.c;
      }
      cells[p] = stats::exact_upper_tail(strata);
    }
    const stats::OddsRatio ratio = stats::odds_ratio(strata);
    table(m, odds) = ratio.estimate;
    table(m, odds_low) = ratio.low;
    table(m, odds_high) = ratio.high;
  }
  return table;
}

}  // namespace

Archive analyse_gene(const Gene& gene, const io::Genotypes& genotypes, const std::array<Half, 2>& halves,
                     const Options& options, run::Unit& unit) {
  const io::Carriers read = genotypes.read(gene.variants);
  const BitMatrix training = halves[0].arrange(read.bits);
  const double min_carriers = std::max(1.0, options.min_freq * static_cast<double>(halves[0].samples()));
  const Indices kept = indices_where(training.rows(), [&](Index v) {
    return !is_poorly_called(read, v) && compute::count_ones(training.row(v)) >= min_carriers;
  });
  const std::array<BitMatrix, 2> carriers{training.select_rows(kept),
                                          halves[1].arrange(read.bits.select_rows(kept))};

  Archive result;  // variants are numbered within the gene
  result.arrays["kept"] = as_row(kept);
  result.arrays["poorly_called"] =
      as_row(indices_where(training.rows(), [&](Index v) { return is_poorly_called(read, v); }));
  for (const auto& [approach, labels] : partition(carriers[0], halves[0], options, unit)) {
    result.arrays[key(approach, "labels")] = as_row(labels);
    result.arrays[key(approach, "tests")] = test_modules(approach, labels, halves, carriers);
  }
  return result;
}

void read_gene(const Archive& unit, const Gene& gene, const io::Genotypes& genotypes, const Options& options,
               Result& result, Omissions& omissions) {
  const Indices kept = unit.indices("kept", gene.variants.size());
  const Indices poorly_called = unit.indices("poorly_called", gene.variants.size());
  for (Index v = 0; v < gene.variants.size(); ++v) {
    if (std::ranges::binary_search(kept, v)) continue;
    (std::ranges::binary_search(poorly_called, v) ? omissions.poorly_called : omissions.too_rare)
        .push_back(genotypes.variants()[gene.variants[v]].id);
  }
  const Indices variants = pick(gene.variants, kept);
  for (const Approach approach : options.approaches) {
    if (needs_network(approach) && kept.size() > options.max_variants) {
      omissions.too_large.push_back(gene.name);
      continue;
    }
    const std::vector<Indices> members = members_of(unit.indices(key(approach, "labels"), kept.size()));
    const auto& table = unit.array<double>(key(approach, "tests"), members.size(), width);
    for (Index m = 0; m < members.size(); ++m) {
      const auto in_half = [&](std::size_t h) {
        const std::span<const double> cells = table.row(m).subspan(h * per_half);
        return Association{static_cast<Index>(cells[cases]), static_cast<Index>(cells[controls]), cells[p]};
      };
      result.modules.push_back({.approach = approach,
                                .gene = static_cast<Index>(result.genes.size()),
                                .number = m + 1,
                                .variants = pick(variants, members[m]),
                                .training = in_half(0),
                                .test = in_half(1),
                                .odds_ratio = {table(m, odds), table(m, odds_low), table(m, odds_high)}});
    }
  }
  result.genes.push_back(gene.name);
}

}  // namespace oncoloom::loa
