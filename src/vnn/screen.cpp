#include "vnn/screen.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "oncoloom/core/error.hpp"
#include "oncoloom/learn/split.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::vnn {
namespace {

constexpr std::size_t min_pairs = 20;
constexpr double validation_share = 0.1;
/// The spread of DrugCell's AUCs, for which the starting weights and the proximal step size were set.
constexpr double response_sd = 0.2;

Ontology usable_ontology(const Inputs& inputs, Monitor& monitor) {
  OntologyLinks links = inputs.ontology;
  const NameIndex known(inputs.genotypes.features);
  Names unknown;
  std::erase_if(links.genes, [&](const OntologyLinks::Link& link) {
    if (known.find(link.member) != absent) return false;
    unknown.push_back(link.member);
    return true;
  });
  if (links.genes.empty() && !unknown.empty()) {
    throw InputError(fmt::format("{} and {} share no gene: one has {}, the other {}", links.source,
                                 inputs.genotypes.source, preview(distinct(unknown)),
                                 preview(inputs.genotypes.features)));
  }
  monitor.dropped(fmt::format("genes of {} that {} lacks", links.source, inputs.genotypes.source),
                  distinct(unknown));
  Ontology ontology = Ontology::build(links);

  Names terms;
  for (const auto& link : inputs.ontology.children) terms.push_back(link.member);
  monitor.dropped("terms with no gene below them", missing_from(distinct(terms), ontology.terms));
  monitor.dropped(fmt::format("genes of {} that no term has", inputs.genotypes.source),
                  missing_from(inputs.genotypes.features, ontology.genes));
  return ontology;
}

/// Appends the rows that have a response, a genotype and a fingerprint.
void append_usable(const Responses& from, const Inputs& inputs, Monitor& monitor, Responses& to) {
  const NameIndex cells(inputs.genotypes.samples);
  const NameIndex drugs(inputs.fingerprints.samples);
  const std::size_t before = to.cells.size();
  Names without_value;
  for (std::size_t i = 0; i < from.cells.size(); ++i) {
    if (std::isnan(from.values[i])) {
      without_value.push_back(from.cells[i] + " with " + from.drugs[i]);
    } else if (cells.find(from.cells[i]) != absent && drugs.find(from.drugs[i]) != absent) {
      to.cells.push_back(from.cells[i]);
      to.drugs.push_back(from.drugs[i]);
      to.values.push_back(from.values[i]);
    }
  }
  if (to.cells.size() == before) {
    throw InputError(
        fmt::format(
            "{}: no row has a response, a known cell line and a known drug; the first has \"{}\" and \"{}\"",
            from.source, from.cells.front(), from.drugs.front()),
        fmt::format("the cell lines are {}; the drugs are {}", preview(inputs.genotypes.samples),
                    preview(inputs.fingerprints.samples, 2)));
  }
  monitor.dropped(fmt::format("pairs of {} without a response", from.source), without_value);
  monitor.dropped(fmt::format("cell lines of {} without a genotype", from.source),
                  missing_from(distinct(from.cells), inputs.genotypes.samples));
  monitor.dropped(fmt::format("drugs of {} without a fingerprint", from.source),
                  missing_from(distinct(from.drugs), inputs.fingerprints.samples));
}

std::uint64_t pair_key(const Data& data, Index row) {
  return std::uint64_t{data.cells[row]} << 32 | data.drugs[row];
}

/// Splits by pair, so that repeated measurements of one stay together.
learn::Split hold_out_pairs(const Data& data, const Indices& rows, double share, Random random) {
  std::vector<std::uint64_t> keys;
  for (const Index row : rows) keys.push_back(pair_key(data, row));
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  const auto held = pick(keys, learn::hold_out(all_indices(keys.size()), share, random).held);
  learn::Split split;
  for (const Index row : rows) {
    (std::ranges::binary_search(held, pair_key(data, row)) ? split.held : split.kept).push_back(row);
  }
  return split;
}

void warn_of_overlap(const Screen& screen, const Indices& fitted, Monitor& monitor) {
  std::set<std::uint64_t> tested;
  for (const Index row : screen.test) tested.insert(pair_key(screen.data, row));
  std::size_t shared = 0;
  for (const Index row : fitted) shared += tested.erase(pair_key(screen.data, row));
  if (shared > 0) {
    monitor.warn(fmt::format("{} test pairs are also training pairs, which flatters the scores", shared));
  }
}

void scale_responses(Screen& screen, const Options& options, const std::string& source) {
  std::vector<double> training;
  for (const Index row : screen.training) training.push_back(screen.observed[row]);
  if (std::ranges::min(training) == std::ranges::max(training)) {
    throw InputError(source + ": all responses are equal");
  }
  Description& description = screen.description;
  if (!options.as_published) {
    description.shift = stats::mean(training);
    description.scale = stats::standard_deviation(training) / response_sd;
  }
  for (const float response : screen.observed) {
    screen.data.responses.push_back(static_cast<float>((response - description.shift) / description.scale));
  }
}

}  // namespace

Screen assemble(const Inputs& inputs, const Options& options, run::Scheduler& scheduler) {
  Monitor& monitor = scheduler.monitor();
  Responses all;
  append_usable(inputs.responses, inputs, monitor, all);
  Indices rows = all_indices(all.cells.size());
  if (inputs.test) append_usable(*inputs.test, inputs, monitor, all);

  UsedRows cells = used_rows(inputs.genotypes, all.cells);
  UsedRows drugs = used_rows(inputs.fingerprints, all.drugs);
  Screen screen{{usable_ontology(inputs, monitor), distinct(inputs.fingerprints.features)},
                pick(inputs.genotypes.samples, cells.rows),
                pick(inputs.fingerprints.samples, drugs.rows)};
  screen.data = {inputs.genotypes.aligned(cells.rows, screen.description.ontology.genes),
                 inputs.fingerprints.aligned(drugs.rows, screen.description.bits), std::move(cells.places),
                 std::move(drugs.places)};
  screen.observed = std::move(all.values);

  const auto by_pair = [&](Index row) { return std::pair(pair_key(screen.data, row), screen.observed[row]); };
  screen.test = indices_where(screen.observed.size(), [&](Index row) { return row >= rows.size(); });
  if (!options.as_published) std::ranges::sort(rows, {}, by_pair);
  if (inputs.test) {
    warn_of_overlap(screen, rows, monitor);
  } else {
    learn::Split split = hold_out_pairs(screen.data, rows, options.holdout, scheduler.random("test"));
    rows = std::move(split.kept);
    screen.test = std::move(split.held);
  }
  std::ranges::sort(screen.test, {}, by_pair);
  learn::Split split = hold_out_pairs(screen.data, rows, options.as_published ? 0 : validation_share,
                                      scheduler.random("validation"));
  screen.training = std::move(split.kept);
  screen.validation = std::move(split.held);
  if (screen.training.size() < min_pairs) {
    throw InputError(fmt::format("{}: training needs at least {} pairs, but has {}", inputs.responses.source,
                                 min_pairs, screen.training.size()));
  }
  scale_responses(screen, options, inputs.responses.source);
  monitor.note(fmt::format(
      "{} cell lines, {} drugs, {} terms and {} genes; {} pairs train, {} choose the epoch and {} are scored",
      screen.cells.size(), screen.drugs.size(), screen.description.ontology.terms.size(),
      screen.description.ontology.genes.size(), screen.training.size(), screen.validation.size(),
      screen.test.size()));
  return screen;
}

}  // namespace oncoloom::vnn
