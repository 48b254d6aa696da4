#include "vnn/screen.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "oncoloom/core/error.hpp"
#include "oncoloom/vnn/hierarchy.hpp"
#include "vnn/markers.hpp"

namespace oncoloom::vnn {
namespace {

constexpr std::size_t min_pairs = 20;

/// Links each term to every type of alteration that the genotypes have of its genes.
Ontology usable_ontology(const Inputs& inputs, Monitor& monitor) {
  std::unordered_map<std::string_view, Names> features;
  const Names none;
  for (const std::string& feature : inputs.genotypes.features) features[gene_of(feature)].push_back(feature);
  OntologyLinks links{inputs.ontology.source, inputs.ontology.children};
  Names unknown;
  for (const auto& [term, gene] : inputs.ontology.genes) {
    const auto found = features.find(gene_of(gene));
    const std::size_t before = links.genes.size();
    for (const std::string& feature : found != features.end() ? found->second : none) {
      if (feature == gene || alteration_of(gene).empty()) links.genes.push_back({term, feature});
    }
    if (links.genes.size() == before) unknown.push_back(gene);
  }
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
                  genes_of(missing_from(inputs.genotypes.features, ontology.genes)));
  return ontology;
}

/// Appends the pairs that have a response and whose names `to` has, and returns their rows there.
Indices append_usable(const Pairs& from, const Inputs& inputs, Monitor& monitor, Pairs& to) {
  const Indices cells = NameIndex(to.cell_names).find(from.cell_names);
  const Indices drugs = NameIndex(to.drug_names).find(from.drug_names);
  Indices rows;
  Names without_value;
  for (std::size_t i = 0; i < from.size(); ++i) {
    if (std::isnan(from.responses[i])) {
      without_value.push_back(from.cell(i) + " with " + from.drug(i));
    } else if (cells[from.cells[i]] != absent && drugs[from.drugs[i]] != absent) {
      rows.push_back(static_cast<Index>(to.size()));
      to.cells.push_back(cells[from.cells[i]]);
      to.drugs.push_back(drugs[from.drugs[i]]);
      to.responses.push_back(from.responses[i]);
    }
  }
  if (rows.empty()) {
    throw InputError(
        fmt::format(
            "{}: no row has a response, a known cell line and a known drug; the first has \"{}\" and \"{}\"",
            from.source, from.cell(0), from.drug(0)),
        fmt::format(
            "the cell lines are {}{}", preview(inputs.genotypes.samples),
            inputs.fingerprints ? "; the drugs are " + preview(inputs.fingerprints->samples, 2) : ""));
  }
  monitor.dropped(fmt::format("pairs of {} without a response", from.source), without_value);
  monitor.dropped(fmt::format("cell lines of {} without a genotype", from.source),
                  missing_from(distinct(from.cell_names), to.cell_names));
  monitor.dropped(fmt::format("drugs of {} without a fingerprint", from.source),
                  missing_from(distinct(from.drug_names), to.drug_names));
  return rows;
}

/// The names of the responses and the test, in order, that `table` has if it is given.
Names usable_names(const Inputs& inputs, Names Pairs::* field, const Labels* table) {
  Names names = inputs.responses.*field;
  if (inputs.test) names.insert(names.end(), ((*inputs.test).*field).begin(), ((*inputs.test).*field).end());
  names = distinct(std::move(names));
  return table != nullptr ? missing_from(names, missing_from(names, table->samples)) : names;
}

std::uint64_t key_of(const Data& data, Index row, Split split) {
  return (split != Split::drugs ? std::uint64_t{data.cells[row]} << 32 : 0) |
         (split != Split::cells ? data.drugs[row] : 0);
}

/// Sorted stably by key_of().
Indices ordered_by_key(const Data& data, Indices rows, Split split) {
  if (split != Split::cells) rows = ordered_by(data.drugs, data.drug_names.size(), rows);
  if (split != Split::drugs) rows = ordered_by(data.cells, data.cell_names.size(), rows);
  return rows;
}

void sort_by_pair(const Data& data, Indices& rows) {
  rows = ordered_by_key(data, std::move(rows), Split::pairs);
  for (auto first = rows.begin(); first != rows.end();) {
    const std::uint64_t key = key_of(data, *first, Split::pairs);
    const auto end =
        std::find_if(first, rows.end(), [&](Index row) { return key_of(data, row, Split::pairs) != key; });
    if (end - first > 1)
      std::ranges::stable_sort(first, end, {}, [&](Index row) { return data.responses[row]; });
    first = end;
  }
}

/// The rows' pairs, cell lines or drugs, numbered in order.
struct Groups {
  Groups(const Data& data, const Indices& rows, Split split) : of_row(data.size()) {
    for (const Index row : ordered_by_key(data, rows, split)) {
      if (const std::uint64_t key = key_of(data, row, split); keys.empty() || key != keys.back())
        keys.push_back(key);
      of_row[row] = static_cast<Index>(keys.size() - 1);
    }
  }

  template <class Held>
  [[nodiscard]] learn::Split divide(const Indices& rows, Held held) const {
    learn::Split split;
    for (const Index row : rows) (held(of_row[row]) ? split.held : split.kept).push_back(row);
    return split;
  }

  std::vector<std::uint64_t> keys;
  Indices of_row;
};

void warn_of_overlap(const Screen& screen, Monitor& monitor) {
  const Groups given(screen.data, screen.given, Split::pairs);
  const auto shared =
      std::ranges::count_if(Groups(screen.data, screen.tested, Split::pairs).keys,
                            [&](auto key) { return std::ranges::binary_search(given.keys, key); });
  if (shared > 0) {
    monitor.warn(fmt::format("{} test pairs are also training pairs, which flatters the scores", shared));
  }
}

}  // namespace

std::string_view name_of(Split split) {
  constexpr std::array<std::string_view, 3> names{"pairs", "cells", "drugs"};
  return names.at(static_cast<std::size_t>(split));
}

Data Screen::for_model(const Model& model, const Indices& rows) const {
  return {data.select(rows),
          data.genotypes.select(all_indices(data.genotypes.rows()),
                                NameIndex(ontology.genes).find(model.ontology().genes)),
          data.fingerprints};
}

Screen assemble(const Inputs& inputs, bool keep_order, Monitor& monitor) {
  const BinaryTable* fingerprints = inputs.fingerprints ? &*inputs.fingerprints : nullptr;
  Screen screen;
  Data& data = screen.data;
  data.source = inputs.responses.source;
  data.cell_names = usable_names(inputs, &Pairs::cell_names, &inputs.genotypes);
  data.drug_names = usable_names(inputs, &Pairs::drug_names, fingerprints);
  screen.given = append_usable(inputs.responses, inputs, monitor, data);
  if (inputs.test) screen.tested = append_usable(*inputs.test, inputs, monitor, data);
  if (!keep_order) sort_by_pair(data, screen.given);
  sort_by_pair(data, screen.tested);
  if (inputs.test) warn_of_overlap(screen, monitor);

  screen.ontology = usable_ontology(inputs, monitor);
  data.genotypes = inputs.genotypes.aligned(NameIndex(inputs.genotypes.samples).find(data.cell_names),
                                            screen.ontology.genes);
  data.fingerprints = BitMatrix(data.drug_names.size(), 0);
  if (fingerprints != nullptr) {
    screen.bits = distinct(fingerprints->features);
    data.fingerprints =
        fingerprints->aligned(NameIndex(fingerprints->samples).find(data.drug_names), screen.bits);
  }
  monitor.note(fmt::format("{} cell lines, {} drugs, {} terms and {} genes", data.cell_names.size(),
                           data.drug_names.size(), screen.ontology.terms.size(),
                           genes_of(screen.ontology.genes).size()));
  return screen;
}

double training_bytes(const Screen& screen, const Options& options) {
  const Data& data = screen.data;
  const std::size_t cells = data.cell_names.size();
  compute::Wiring::check_limits(screen.ontology, cells);
  const std::size_t drugs = data.drug_names.size();
  const auto pairs = static_cast<double>(data.size());
  if (!options.as_published) {
    return Hierarchy::training_bytes(screen.ontology, data.genotypes) +
           MarkerSearch::bytes_for(cells, drugs) + 24 * pairs;
  }
  // A small batch has only some of the cell lines.
  const double batch = std::min(pairs, static_cast<double>(options.batch.value_or(data.size())));
  const Indices some = all_indices(std::min(cells, static_cast<std::size_t>(3 * batch)));
  return Hierarchy::training_bytes(screen.ontology, data.genotypes.select_rows(some)) + 200 * batch +
         2400 * static_cast<double>(drugs) + 2000 * static_cast<double>(screen.bits.size()) + 12 * pairs;
}

learn::Split hold_out(const Data& data, const Indices& rows, Split split, double share, Random random) {
  const Groups groups(data, rows, split);
  const Indices place =
      positions_in(learn::hold_out(all_indices(groups.keys.size()), share, random).held, groups.keys.size());
  return groups.divide(rows, [&](Index group) { return place[group] != absent; });
}

std::vector<learn::Split> make_folds(const Data& data, const Indices& rows, Split split, std::size_t folds,
                                     Random random) {
  const Groups groups(data, rows, split);
  folds = std::min(folds, groups.keys.size());
  std::vector<learn::Split> splits;
  if (folds < 2) return splits;
  const Indices fold_of = learn::assign_folds(Indices(groups.keys.size()), folds, random);
  for (Index fold = 0; fold < folds; ++fold) {
    splits.push_back(groups.divide(rows, [&](Index group) { return fold_of[group] == fold; }));
  }
  return splits;
}

learn::Split training_and_test(const Screen& screen, Split split, double holdout,
                               const run::Scheduler& scheduler) {
  const Data& data = screen.data;
  learn::Split rows{screen.given, screen.tested};
  if (screen.tested.empty() || split != Split::pairs) {
    rows = hold_out(data, screen.given, split, holdout, scheduler.random("test"));
    sort_by_pair(data, rows.held);
  }
  if (rows.kept.size() < min_pairs) {
    throw InputError(fmt::format("{}: training needs at least {} pairs, but has {}", data.source, min_pairs,
                                 rows.kept.size()));
  }
  const auto [least, most] = std::ranges::minmax(pick(data.responses, rows.kept));
  if (most - least <= 1e-5F * std::abs(most)) {
    throw InputError(
        data.source + ": all responses are equal" + (least < most ? " in their first five digits" : ""),
        least < most || most == 0 ? "they are held in single precision; subtract a constant, or scale them"
                                  : "");
  }
  scheduler.monitor().note(
      fmt::format("{} pairs train and {} are scored", rows.kept.size(), rows.held.size()));
  return rows;
}

}  // namespace oncoloom::vnn
