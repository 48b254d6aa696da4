#include "loa/gene_unit.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "loa/blocks.hpp"
#include "loa/network.hpp"
#include "oncoloom/core/parallel.hpp"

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
  return name_of(approach) + "." + std::string(what);
}

bool needs_network(Approach approach) {
  return approach == Approach::lcw_sg || approach == Approach::gmf_nmf || approach == Approach::gmf_pca;
}

using Candidates = std::map<Approach, std::vector<Members>>;

std::vector<Members> members_of(const Indices& labels, const Indices& rows) {
  std::vector<Members> modules(labels.empty() ? 0 : std::ranges::max(labels) + 1);
  for (Index v = 0; v < labels.size(); ++v) modules[labels[v]].first.push_back(rows[v]);
  return modules;
}

/// Replaces the one module of each approach that works on the network.
void divide_network(const GeneData& gene, const Study& study, run::Unit& unit, Candidates& candidates) {
  Network network = build_network(gene, study.training(), study.options.epsilon);
  if (!network.can_be_divided()) return;
  const auto divide = [&](Approach approach, const auto& embed) {
    const auto modules = candidates.find(approach);
    if (modules != candidates.end())
      modules->second = members_of(embed().modules(study.options.max_modules), gene.kept);
  };
  const Matrix<Index> walks =
      candidates.contains(Approach::lcw_sg) ? random_walks(network, unit.random) : Matrix<Index>();
  // SkipGram no longer needs the network, so an idle thread can do the others meanwhile.
  parallel_for(2, [&](std::size_t task) {
    if (task == 0) {
      Stage stage(unit.monitor, 0, 0.7);
      divide(Approach::lcw_sg, [&] { return embed_walks(walks, gene.kept.size(), unit.random, stage); });
    } else {
      divide(Approach::gmf_pca, [&] { return embed_by_pca(network); });
      divide(Approach::gmf_nmf, [&] { return embed_by_nmf(std::move(network)); });
    }
  });
}

Candidates propose(const GeneData& gene, const Study& study, run::Unit& unit) {
  const std::size_t count = gene.kept.size();
  Candidates candidates;
  bool with_network = false;
  for (const Approach approach : study.options.approaches) {
    if (needs_network(approach) && count > study.options.max_variants) continue;
    with_network = with_network || needs_network(approach);
    candidates[approach] =
        approach == Approach::blocks
            ? find_blocks(gene, study.training())
            : members_of(approach == Approach::ctrl_inv ? all_indices(count) : Indices(count), gene.kept);
  }
  if (with_network) divide_network(gene, study, unit, candidates);
  return candidates;
}

/// Tests modules in both halves. Linked and rare variants often give the same tables, so tails are kept.
class Tester {
 public:
  Tester(const GeneData& gene, const Study& study) : gene_(gene), study_(study) {}

  void test(Approach approach, std::span<const Index> rows, std::size_t second, std::span<double> out) {
    for (std::size_t h = 0; h < study_.halves.size(); ++h) {
      const Half& half = study_.halves[h];
      std::size_t load = 0;
      for (const Index row : rows) load += gene_.carriers[h][row];
      const Active active = half.active(gene_.read.bits, approach, rows, second, load / half.samples());
      half.tabulate(active, active, tables_);
      const std::span<double> cells = out.subspan(h * per_half);
      for (const stats::TwoByTwo& stratum : tables_) {
        cells[cases] += stratum.a;
        cells[controls] += stratum.c;
      }
      cells[p] = tail();
    }
    const stats::OddsRatio ratio = stats::odds_ratio(tables_);
    out[odds] = ratio.estimate;
    out[odds_low] = ratio.low;
    out[odds_high] = ratio.high;
  }

 private:
  double tail() {
    const auto [entry, added] = tails_.try_emplace(
        std::string(reinterpret_cast<const char*>(tables_.data()), std::span(tables_).size_bytes()));
    if (added) entry->second = stats::exact_upper_tail(tables_);
    return entry->second;
  }

  const GeneData& gene_;
  const Study& study_;
  Tables tables_;
  std::unordered_map<std::string, double> tails_;
};

/// Of the single variants with enough carriers for it to follow its distribution.
std::vector<float> chi_squares(const GeneData& gene, const Half& half) {
  constexpr double min_variance = 4;
  std::vector<float> values;
  Tables tables;
  for (const Index row : gene.kept) {
    half.tabulate(half.of(gene.read.bits, row), half.of(gene.read.bits, row), tables);
    const auto [count, variance] = stats::excess_cases(tables);
    if (variance >= min_variance) values.push_back(static_cast<float>(count * count / variance));
  }
  return values;
}

/// Appends one approach's modules. `place_of` gives each row's place among the kept.
void read_modules(const Archive& unit, Approach approach, const Indices& place_of, GeneModules& gene) {
  const Indices rows = unit.indices(key(approach, "members"), place_of.size());
  const auto& sizes = unit.array<Index>(key(approach, "sizes"), {}, 2);
  const auto& table = unit.array<double>(key(approach, "tests"), sizes.rows(), width);
  std::size_t first = gene.members.size();
  for (const Index row : rows) gene.members.push_back(place_of[row]);
  for (Index m = 0; m < sizes.rows(); first += sizes(m++, 0)) {
    if (sizes(m, 1) == 0 || sizes(m, 1) > sizes(m, 0) || first + sizes(m, 0) > gene.members.size()) {
      unit.reject(key(approach, "sizes"));
    }
    const auto in_half = [&](std::size_t h) {
      const std::span<const double> cells = table.row(m).subspan(h * per_half);
      return Association{static_cast<Index>(cells[cases]), static_cast<Index>(cells[controls]), cells[p]};
    };
    gene.modules.push_back({{approach, m + 1, static_cast<Index>(first), sizes(m, 0), sizes(m, 1)},
                            in_half(0),
                            in_half(1),
                            not_available,
                            {table(m, odds), table(m, odds_low), table(m, odds_high)}});
  }
  if (std::ranges::count(gene.members, absent) > 0) unit.reject(key(approach, "members"));
}

}  // namespace

Archive analyse_gene(const Gene& gene, const Study& study, run::Unit& unit) {
  const GeneData data = study.read(gene);
  const std::size_t count = gene.variants.size();
  Archive result;  // variants are numbered within the gene
  result.arrays["kept"] = as_row(data.kept);
  result.arrays["carriers"] = as_row(pick(data.carriers[0], data.kept));
  result.arrays["of_ref"] = as_row(indices_where(count, [&](Index v) { return data.read.of_ref[v]; }));
  result.arrays["poorly_called"] =
      as_row(indices_where(count, [&](Index v) { return data.read.poorly_called[v]; }));
  result.arrays["chi_squares"] = as_row(chi_squares(data, study.halves[1]));
  Tester tester(data, study);
  for (const auto& [approach, modules] : propose(data, study, unit)) {
    Indices members;
    Matrix<Index> sizes(modules.size(), 2);
    Matrix<double> tests(modules.size(), width);
    for (std::size_t m = 0; m < modules.size(); ++m) {
      const auto& [first, second] = modules[m];
      members.insert(members.end(), first.begin(), first.end());
      members.insert(members.end(), second.begin(), second.end());
      sizes(m, 0) = static_cast<Index>(first.size() + second.size());
      sizes(m, 1) = static_cast<Index>(first.size());
      tester.test(approach, std::span(members).last(sizes(m, 0)), first.size(), tests.row(m));
    }
    result.arrays[key(approach, "members")] = as_row(members);
    result.arrays[key(approach, "sizes")] = std::move(sizes);
    result.arrays[key(approach, "tests")] = std::move(tests);
  }
  return result;
}

double bytes_needed(const Gene& gene, const Study& study) {
  const auto variants = static_cast<double>(gene.variants.size());
  const double nodes = std::ranges::any_of(study.options.approaches, needs_network)
                           ? std::min(variants, static_cast<double>(study.options.max_variants))
                           : 0;
  // The carriers, and their training half again as blocks or transposed; the network, with its walks' sums.
  return static_cast<double>(study.reader.row_bytes()) * (1.5 * variants + 256) + 4.25 * nodes * nodes +
         4096 * variants + static_cast<double>(study.reader.scratch_bytes());
}

GeneModules read_gene(const Archive& unit, const Gene& gene, const Options& options, Tally& tally) {
  std::ranges::copy(unit.array<float>("chi_squares").flat(), std::back_inserter(tally.chi_squares));
  const std::size_t count = gene.variants.size();
  const Indices kept = unit.indices("kept", count);
  const Indices poorly_called = unit.indices("poorly_called", count);
  const Indices of_ref = unit.indices("of_ref", count);
  const auto carriers = unit.array<Index>("carriers", 1, kept.size()).flat();
  GeneModules result{gene.name, pick(gene.variants, kept), {carriers.begin(), carriers.end()}};
  Indices place_of(count, absent);
  for (Index i = 0; i < kept.size(); ++i) {
    place_of[kept[i]] = i;
    result.of_ref.push_back(std::ranges::binary_search(of_ref, kept[i]));
  }
  for (Index v = 0; v < count; ++v) {
    if (place_of[v] != absent) continue;
    (std::ranges::binary_search(poorly_called, v) ? tally.poorly_called : tally.too_rare)
        .push_back(gene.variants[v]);
  }
  for (const Approach approach : options.approaches) {
    if (needs_network(approach) && kept.size() > options.max_variants) {
      tally.too_large.push_back(gene.name);
    } else {
      read_modules(unit, approach, place_of, result);
    }
  }
  result.modules.shrink_to_fit();
  return result;
}

}  // namespace oncoloom::loa
