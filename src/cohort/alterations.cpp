#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "oncoloom/cohort/calls.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/core/numbering.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::cohort {
namespace {

/// Gives the mutations a row of zeros for each sequenced tumour that has no call, and drops the unlisted.
void restrict_to_sequenced(BinaryTable& mutations, const Names& sequenced, Monitor& monitor) {
  const Labels listed{"the list of sequenced samples", sequenced};
  Monitor silent;
  Join join = join_samples({&mutations, &listed}, silent);
  monitor.dropped(fmt::format("samples of {} that are not listed as sequenced", mutations.source),
                  missing_from(mutations.samples, join.samples));

  // Another aliquot of a tumour that has calls is not a tumour without any.
  std::set<std::string> called;
  for (const auto& id : mutations.samples) {
    if (const auto barcode = Barcode::parse(id)) {
      called.insert(barcode->text.substr(0, Barcode::sample_length));
    }
  }
  Names set_aside;
  std::size_t added = 0;
  for (const auto& id : missing_from(sequenced, pick(sequenced, join.rows[1]))) {
    const auto barcode = Barcode::parse(id);
    if (barcode &&
        (barcode->is_normal() || called.contains(barcode->text.substr(0, Barcode::sample_length)) ||
         called.contains(barcode->text.substr(0, Barcode::patient_length)))) {
      set_aside.push_back(id);
      continue;
    }
    join.samples.push_back(id);
    join.rows[0].push_back(absent);
    ++added;
  }
  monitor.dropped("listed samples that are normal tissue or further aliquots", set_aside);
  monitor.note(fmt::format("{} sequenced samples have no call, and stay as zeros", added));
  mutations.values = mutations.values.select_rows(join.rows[0]);
  mutations.samples = std::move(join.samples);
}

void add_copy_number(const Table<double>& cna, const Indices& rows, Calls& calls, Monitor& monitor) {
  require_values(
      cna, [](double value) { return std::abs(value) <= 2 && value == static_cast<int>(value); },
      "-2, -1, 0, 1 or 2",
      "give thresholded calls, such as GISTIC's all_thresholded.by_genes.txt or cBioPortal's data_cna.txt");
  const Indices targets = NameIndex(calls.features).find(cna.features);
  Indices unmeasured = all_indices(targets.size());
  for (const Index row : rows)
    std::erase_if(unmeasured, [&](Index j) { return !std::isnan(cna.values(row, j)); });
  monitor.dropped(fmt::format("genes of {} without any value", cna.source), pick(cna.features, unmeasured));
  const Indices measured = other_indices(targets.size(), unmeasured);
  parallel_blocks(rows.size(), 256, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) {
      const std::span<const double> values = cna.values.row(rows[i]);
      for (const Index j : measured) {
        if (!(std::abs(values[j]) < 2))
          (std::isnan(values[j]) ? calls.unknown : calls.values).set(i, targets[j]);
      }
    }
  });
}

Index panel_column(const Sheet& map) {
  const auto named = std::ranges::find_if(map.features, [](const std::string& name) {
    return lower_case(name) == "mutations" || lower_case(name) == "gene_panel";
  });
  if (named != map.features.end()) return static_cast<Index>(named - map.features.begin());
  return map.features.size() == 1 ? 0 : map.column("mutations");
}

void mark_off_panel(const SgaInputs& inputs, const Indices& rows, Calls& calls, Monitor& monitor) {
  const std::vector<Word> none(words_for(calls.features.size()));
  std::map<std::string, std::vector<Word>> outside{{"", none}, {"WES", none}, {"WXS", none}, {"WGS", none}};
  const NameIndex genes(calls.features);
  for (const GeneSet& panel : inputs.panels) {
    std::vector<Word>& untested = outside[panel.name] = none;
    for (const Index gene : genes.find(missing_from(calls.features, panel.genes))) set_bit(untested, gene);
  }
  const Sheet& map = *inputs.panel_map;
  const Index column = panel_column(map);
  Names called_outside;
  std::vector<Word> called = none;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string& name = map.columns[column].text[rows[i]];
    const auto panel = outside.find(name);
    if (panel == outside.end()) {
      throw InputError(
          fmt::format("{}: the panel \"{}\" is not among --panels", map.locate(rows[i], column), name));
    }
    std::ranges::transform(panel->second, calls.unknown.row(i), calls.unknown.row(i).begin(), std::bit_or());
    std::ranges::transform(panel->second, calls.values.row(i), called.begin(), std::bit_and());
    for_each_one(called, [&](Index gene) { called_outside.push_back(calls.features[gene]); });
  }
  if (!called_outside.empty()) {
    monitor.warn(fmt::format(
        "{} calls are on genes outside their sample's panel ({}); if these are old symbols, --rename with "
        "HGNC's table reunites them with their genes",
        called_outside.size(), preview(distinct(called_outside), 6)));
  }
}

}  // namespace

Calls alterations(SgaInputs inputs, Monitor& monitor) {
  BinaryTable& mutations = inputs.mutations;
  if (!inputs.rename.empty()) {
    rename(mutations.features, inputs.rename, monitor);
    merge_repeats(mutations, monitor);
    if (inputs.copy_number) rename(inputs.copy_number->features, inputs.rename, monitor);
    for (GeneSet& panel : inputs.panels) rename(panel.genes, inputs.rename, monitor);
  }
  if (!inputs.sequenced.empty()) restrict_to_sequenced(mutations, inputs.sequenced, monitor);
  std::vector<const Labels*> tables{&mutations};
  Names genes = mutations.features;
  if (inputs.copy_number) {
    tables.push_back(&*inputs.copy_number);
    genes.insert(genes.end(), tables.back()->features.begin(), tables.back()->features.end());
  }
  if (inputs.panel_map != nullptr) tables.push_back(inputs.panel_map);
  const Join join = join_samples(tables, monitor);

  Calls calls{{{"alterations", join.samples, distinct(std::move(genes))}}};
  calls.values = mutations.values.select(join.rows[0], NameIndex(mutations.features).find(calls.features));
  calls.unknown = BitMatrix(calls.values.rows(), calls.values.cols());
  if (inputs.copy_number) add_copy_number(*inputs.copy_number, join.rows[1], calls, monitor);
  if (inputs.panel_map != nullptr) mark_off_panel(inputs, join.rows.back(), calls, monitor);
  for (std::size_t i = 0; i < calls.samples.size(); ++i) {
    std::ranges::transform(calls.unknown.row(i), calls.values.row(i), calls.unknown.row(i).begin(),
                           [](Word unknown, Word altered) { return unknown & ~altered; });
  }

  const Indices counts = calls.values.column_counts();
  const Indices altered = indices_where(counts.size(), [&](Index j) { return counts[j] > 0; });
  if (altered.empty()) throw InputError("none of the matched samples has an alteration");
  if (altered.size() == counts.size()) return calls;
  const Indices rows = all_indices(calls.samples.size());
  Names kept = pick(calls.features, altered);
  monitor.dropped("genes that no matched sample has altered", missing_from(calls.features, kept));
  calls.features = std::move(kept);
  calls.values = calls.values.select(rows, altered);
  calls.unknown = calls.unknown.select(rows, altered);
  return calls;
}

}  // namespace oncoloom::cohort
