#include "io/maf.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oncoloom/core/error.hpp"

namespace oncoloom::io {
namespace {

struct CallColumns {
  Index gene = 0;
  Index sample = 0;
};

/// A MAF's two columns; or those of a bare list of calls, which has no others.
std::optional<CallColumns> call_columns(const Records& records) {
  const auto both = [&](std::string_view gene, std::string_view sample) -> std::optional<CallColumns> {
    const CallColumns columns{records.find_column(gene), records.find_column(sample)};
    if (columns.gene == absent || columns.sample == absent) return {};
    return columns;
  };
  if (const auto columns = both("hugosymbol", "tumorsamplebarcode")) return columns;
  return records.header().size() == 2 ? both("gene", "sample") : std::nullopt;
}

Names counted_classes(const MafOptions& options) {
  Names classes = options.classes;
  if (classes.empty()) {
    classes = {"Missense_Mutation", "Nonsense_Mutation", "Nonstop_Mutation",
               "Frame_Shift_Del",   "Frame_Shift_Ins",   "In_Frame_Del",
               "In_Frame_Ins",      "Splice_Site",       "Translation_Start_Site"};
  }
  for (auto& name : classes) name = keyword(name);
  return classes;
}

void report_classes(const Maf& maf, const std::string& source, Monitor& monitor) {
  Names dropped;
  std::size_t kept = 0;
  for (const auto& [name, count] : maf.classes) {
    kept += count.kept;
    if (count.dropped > 0) dropped.push_back(fmt::format("{} ({} calls)", name, count.dropped));
  }
  if (kept == 0) {
    throw InputError(source + ": the MAF has no call that counts",
                     dropped.empty() ? "" : "its classes are " + preview(dropped, 8));
  }
  monitor.dropped(fmt::format("variant classes of {}", source), dropped);
}

}  // namespace

bool is_maf(const Records& records) { return call_columns(records).has_value(); }

Maf read_maf(Records& records, const MafOptions& options, Monitor& monitor) {
  const auto [gene_column, sample_column] = call_columns(records).value_or(CallColumns{});
  const Index class_column = records.find_column("variantclassification");
  const Index filter_column = options.pass_only ? records.find_column("filter") : absent;
  const Names counted = counted_classes(options);
  Maf maf;
  std::map<std::string, Names> genes_by_sample;
  Names genes;
  while (records.next()) {
    const auto fields = records.fields();
    Names& mutated = genes_by_sample[records.name(sample_column)];
    const bool counts =
        (class_column == absent || std::ranges::count(counted, keyword(fields[class_column])) > 0) &&
        (filter_column == absent || fields[filter_column] == "PASS" || is_missing(fields[filter_column])) &&
        !is_missing(fields[gene_column]);
    Maf::Count& count = maf.classes[class_column == absent ? "unclassified" : records.text(class_column)];
    ++(counts ? count.kept : count.dropped);
    if (counts) mutated.push_back(genes.emplace_back(records.name(gene_column)));
  }
  report_classes(maf, records.source(), monitor);

  BinaryTable& table = maf.table;
  table = {{.source = records.source(), .features = distinct(std::move(genes)), .unlisted_are_zero = true}};
  table.values = BitMatrix(genes_by_sample.size(), table.features.size());
  const NameIndex columns(table.features);
  for (const auto& [sample, mutated] : genes_by_sample) {
    for (const auto& gene : mutated) table.values.set(table.samples.size(), columns.find(gene));
    table.samples.push_back(sample);
  }
  monitor.note(fmt::format("{}: a MAF of {} samples and {} mutated genes", table.source, table.samples.size(),
                           table.features.size()));
  return maf;
}

Maf read_maf(const Source& source, const MafOptions& options, Monitor& monitor) {
  Records records(source, Records::Layout::table, monitor);
  if (!is_maf(records)) {
    records.reject_row(fmt::format("expected a MAF, with Hugo_Symbol and Tumor_Sample_Barcode, found {}",
                                   preview(records.header())));
  }
  return read_maf(records, options, monitor);
}

}  // namespace oncoloom::io
