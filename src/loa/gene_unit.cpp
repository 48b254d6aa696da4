#include "loa/gene_unit.hpp"

#include <algorithm>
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

bool applies(Approach approach, std::size_t variants, const Options& options) {
  return !needs_network(approach) || variants <= options.max_variants;
}

std::vector<Members> members_of(const Indices& labels, const Indices& rows) {
  std::vector<Members> modules(labels.empty() ? 0 : std::ranges::max(labels) + 1);
  for (Index v = 0; v < labels.size(); ++v) modules[labels[v]].first.push_back(rows[v]);
  return modules;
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
      const Association counts = count_active(tables_);
      cells[cases] = counts.active_cases;
      cells[controls] = counts.active_controls;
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

/// Finds and tests a gene's modules. Its parts are independent, so threads without a gene take some of them.
class Analysis {
 public:
  Analysis(const GeneData& gene, const Study& study, run::Unit& unit)
      : gene_(gene), study_(study), unit_(unit) {}

  void run(Archive& result) {
    const std::vector<Approach>& approaches = study_.options.approaches;
    parallel_for(2, [&](std::size_t task) {
      if (task == 0) return divide_network();
      if (wants(Approach::blocks))
        test(Approach::blocks, find_blocks(gene_, study_.training(), study_.monitor));
      if (wants(Approach::ctrl_gla)) test(Approach::ctrl_gla, as_one());
      if (wants(Approach::ctrl_inv))
        test(Approach::ctrl_inv, members_of(all_indices(gene_.kept.size()), gene_.kept));
    });
    for (const Approach approach : approaches)
      result.arrays.merge(tested_[static_cast<std::size_t>(approach)].arrays);
  }

 private:
  [[nodiscard]] bool wants(Approach approach) const {
    return std::ranges::count(study_.options.approaches, approach) > 0 &&
           applies(approach, gene_.kept.size(), study_.options);
  }
  [[nodiscard]] std::vector<Members> as_one() const {
    return members_of(Indices(gene_.kept.size()), gene_.kept);
  }

  void divide_network() {
    if (!wants(Approach::lcw_sg) && !wants(Approach::gmf_nmf) && !wants(Approach::gmf_pca)) return;
    Network network = build_network(gene_, study_.training(), study_.options.epsilon);
    const bool divisible = network.can_be_divided();
    const auto divide = [&](Approach approach, const auto& embed) {
      if (!wants(approach)) return;
      test(approach,
           divisible ? members_of(embed().modules(study_.options.max_modules), gene_.kept) : as_one());
    };
    const Matrix<Index> walks =
        divisible && wants(Approach::lcw_sg) ? random_walks(network, unit_.random) : Matrix<Index>();
    // SkipGram no longer needs the network, which the last of the others uses up.
    parallel_for(2, [&](std::size_t task) {
      if (task == 0) {
        Stage stage(unit_.monitor, 0, 0.7);
        divide(Approach::lcw_sg, [&] { return embed_walks(walks, gene_.kept.size(), unit_.random, stage); });
      } else {
        divide(Approach::gmf_pca, [&] { return embed_by_pca(network); });
        divide(Approach::gmf_nmf, [&] { return embed_by_nmf(std::move(network)); });
      }
    });
  }

  void test(Approach approach, const std::vector<Members>& modules) {
    constexpr std::size_t together = 2048;
    Indices members;
    Indices starts;
    Matrix<Index> sizes(modules.size(), 2);
    for (std::size_t m = 0; m < modules.size(); ++m) {
      const auto& [first, second] = modules[m];
      starts.push_back(static_cast<Index>(members.size()));
      members.append_range(first);
      members.append_range(second);
      sizes(m, 0) = static_cast<Index>(first.size() + second.size());
      sizes(m, 1) = static_cast<Index>(first.size());
    }
    Matrix<double> tests(modules.size(), width);
    parallel_blocks(modules.size(), together, [&](std::size_t first, std::size_t count) {
      Tester tester(gene_, study_);
      for (std::size_t m = first; m < first + count; ++m) {
        tester.test(approach, std::span(members).subspan(starts[m], sizes(m, 0)), sizes(m, 1), tests.row(m));
      }
    });
    Archive& tested = tested_[static_cast<std::size_t>(approach)];
    tested.arrays[key(approach, "members")] = as_row(members);
    tested.arrays[key(approach, "sizes")] = std::move(sizes);
    tested.arrays[key(approach, "tests")] = std::move(tests);
  }

  const GeneData& gene_;
  const Study& study_;
  run::Unit& unit_;
  std::array<Archive, approach_names.size()> tested_;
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
      if (!std::ranges::all_of(cells.first(per_half),
                               [](double value) { return value >= 0 && value < absent; })) {
        unit.reject(key(approach, "tests"));
      }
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
  Analysis(data, study, unit).run(result);
  return result;
}

double bytes_needed(const Gene& gene, const Study& study) {
  const auto variants = static_cast<double>(gene.variants.size());
  const double nodes = std::ranges::any_of(study.options.approaches, needs_network)
                           ? std::min(variants, static_cast<double>(study.options.max_variants))
                           : 0;
  // The carriers, and their training half again as blocks and transposed.
  return static_cast<double>(study.reader.row_bytes()) * (2 * variants + 256) + network_bytes(nodes) +
         4096 * variants + static_cast<double>(study.reader.scratch_bytes());
}

GeneModules read_gene(const Archive& unit, const Gene& gene, const Options& options, Tally& tally) {
  std::ranges::copy(unit.array<float>("chi_squares").flat(), std::back_inserter(tally.chi_squares));
  const std::size_t count = gene.variants.size();
  const Indices kept = unit.indices("kept", count);
  const Indices poorly_called = unit.indices("poorly_called", count);
  const Indices of_ref = unit.indices("of_ref", count);
  const auto carriers = unit.array<Index>("carriers", 1, kept.size()).flat();
  GeneModules result{gene.name};
  tally.used += kept.size();
  Indices place_of(count, absent);
  for (Index i = 0; i < kept.size(); ++i) {
    place_of[kept[i]] = i;
    result.variants.push_back(
        {gene.variants[kept[i]], carriers[i], std::ranges::binary_search(of_ref, kept[i])});
  }
  for (Index v = 0; v < count; ++v) {
    if (place_of[v] != absent) continue;
    (std::ranges::binary_search(poorly_called, v) ? tally.poorly_called : tally.too_rare)
        .push_back(gene.variants[v]);
  }
  for (const Approach approach : options.approaches) {
    if (applies(approach, kept.size(), options)) {
      read_modules(unit, approach, place_of, result);
    } else {
      tally.too_large.push_back(gene.name);
    }
  }
  tally.modules += result.modules.size();
  return result;
}

}  // namespace oncoloom::loa
