#include "io/maf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "oncoloom/core/error.hpp"

namespace oncoloom::io {
namespace {

/// As keyword() writes them.
constexpr std::array<std::string_view, 9> protein_changing = {
    "missensemutation", "nonsensemutation", "nonstopmutation", "frameshiftdel",       "frameshiftins",
    "inframedel",       "inframeins",       "splicesite",      "translationstartsite"};

}  // namespace

bool is_maf(const Records& records) {
  return records.find_column("hugosymbol") != absent && records.find_column("tumorsamplebarcode") != absent;
}

BinaryTable read_maf(Records& records, Monitor& monitor) {
  const Index gene_column = records.find_column("hugosymbol");
  const Index sample_column = records.find_column("tumorsamplebarcode");
  const Index class_column = records.find_column("variantclassification");
  std::map<std::string, Names> genes_by_sample;
  std::map<std::string, std::size_t> skipped;
  Names genes;
  while (records.next()) {
    Names& mutated = genes_by_sample[records.name(sample_column)];
    if (class_column != absent &&
        std::ranges::find(protein_changing, keyword(records.fields()[class_column])) ==
            protein_changing.end()) {
      ++skipped[records.text(class_column)];
    } else if (is_missing(records.fields()[gene_column])) {
      ++skipped["no gene"];
    } else {
      mutated.push_back(genes.emplace_back(records.name(gene_column)));
    }
  }
  Names classes;
  for (const auto& [name, count] : skipped) classes.push_back(fmt::format("{} ({} calls)", name, count));
  if (genes.empty()) {
    throw InputError(records.source() + ": the MAF has no protein-changing call",
                     classes.empty() ? "" : "its classes are " + preview(classes, 8));
  }
  monitor.dropped(fmt::format("variant classes of {} that do not change a protein", records.source()),
                  classes);

  BinaryTable table{{.source = records.source(), .features = distinct(std::move(genes))}};
  table.unlisted_are_zero = true;
  table.values = BitMatrix(genes_by_sample.size(), table.features.size());
  const NameIndex columns(table.features);
  for (const auto& [sample, mutated] : genes_by_sample) {
    for (const auto& gene : mutated) table.values.set(table.samples.size(), columns.find(gene));
    table.samples.push_back(sample);
  }
  monitor.note(fmt::format("{}: a MAF of {} samples and {} mutated genes", table.source, table.samples.size(),
                           table.features.size()));
  return table;
}

}  // namespace oncoloom::io
