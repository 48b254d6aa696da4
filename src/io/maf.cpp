#include "io/maf.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <mutex>

#include "io/matrix_market.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/numbering.hpp"
#include "oncoloom/io/detect.hpp"

namespace oncoloom::io {
namespace {

struct CallColumns {
  Index gene = 0;
  Index sample = 0;
  Index variant_class = absent;
  Index filter = absent;  ///< Unless only the calls that pass count.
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

/// The calls that one thread has read, with each name held once.
struct Tally {
  void add(const Records& rows, const CallColumns& columns, const Names& counted) {
    const auto fields = rows.fields();
    if (sample == absent || samples.names()[sample] != fields[columns.sample]) {
      sample = samples.find(fields[columns.sample]);
      if (sample == absent) sample = samples.add(rows.name(columns.sample));
    }

    const bool has_class = columns.variant_class != absent;
    const std::string_view name = has_class ? fields[columns.variant_class] : "unclassified";
    Index kind = classes.find(name);
    if (kind == absent) {
      kind = classes.add(has_class ? rows.text(columns.variant_class) : std::string(name));
      is_counted.push_back(!has_class || std::ranges::count(counted, keyword(name)) > 0);
      counts.emplace_back();
    }

    const bool is_kept =
        is_counted[kind] && !is_missing(fields[columns.gene]) &&
        (columns.filter == absent || fields[columns.filter] == "PASS" || is_missing(fields[columns.filter]));
    ++(is_kept ? counts[kind].kept : counts[kind].dropped);
    if (is_kept) waiting.emplace_back(sample, rows.name(columns.gene));
  }

  /// The genes are looked up together, so that the waits for memory overlap.
  void read(Records& rows, const CallColumns& columns, const Names& counted) {
    while (rows.next()) add(rows, columns, counted);
    for (const auto& [own_sample, gene] : waiting) calls.emplace_back(own_sample, genes.add(gene));
    waiting.clear();
  }

  Index sample = absent;  ///< Of the last call, and usually of the next.
  Numbering samples;
  Numbering genes;
  Numbering classes;
  std::vector<bool> is_counted;  ///< These two are by class.
  std::vector<Maf::Count> counts;
  std::vector<std::pair<Index, std::string>> waiting;  ///< These two have a sample and a gene.
  std::vector<std::pair<Index, Index>> calls;
};

std::list<Tally> read_calls(Records& records, const MafOptions& options, Monitor& monitor) {
  CallColumns columns = call_columns(records).value_or(CallColumns{});
  columns.variant_class = records.find_column("variantclassification");
  if (options.pass_only) columns.filter = records.find_column("filter");
  if (!options.classes.empty() && columns.variant_class == absent) {
    records.reject_row("--classes needs a column Variant_Classification");
  }
  if (options.pass_only && columns.filter == absent) {
    monitor.warn(records.source() + " has no column FILTER, so every call passes");
  }
  const Names counted = counted_classes(options);
  std::mutex mutex;
  std::list<Tally> idle;
  records.for_each_part([&](Records& rows, std::size_t /*number*/) {
    std::list<Tally> own;
    std::unique_lock lock(mutex);
    if (idle.empty()) idle.emplace_back();
    own.splice(own.end(), idle, idle.begin());
    lock.unlock();
    own.front().read(rows, columns, counted);
    lock.lock();
    idle.splice(idle.end(), own);
  });
  return idle;
}

Names all_names(const std::list<Tally>& tallies, Numbering Tally::* of) {
  Names names;
  for (const Tally& tally : tallies)
    names.insert(names.end(), (tally.*of).names().begin(), (tally.*of).names().end());
  return distinct(std::move(names));
}

void report_classes(const Maf& maf, Names asked_for, Monitor& monitor) {
  const std::string& source = maf.table.source;
  Names dropped;
  std::size_t kept = 0;
  for (const auto& [name, count] : maf.classes) {
    kept += count.kept;
    std::erase_if(asked_for, [word = keyword(name)](const std::string& own) { return keyword(own) == word; });
    if (count.dropped > 0)
      dropped.push_back(fmt::format("{} ({} calls)", name.empty() ? "blank" : name, count.dropped));
  }
  if (kept == 0) {
    throw InputError(source + ": the MAF has no call that counts",
                     dropped.empty() ? "" : "its classes are " + preview(dropped, 8));
  }
  if (!asked_for.empty())
    monitor.warn(fmt::format("{} has no call of the class {}", source, preview(asked_for)));
  monitor.dropped(fmt::format("variant classes of {}", source), dropped);
}

}  // namespace

bool is_maf(const Records& records) { return call_columns(records).has_value(); }

bool is_maf(const Source& source) {
  Monitor silent;
  return !is_matrix_market(source) && is_maf(Records(source, Records::Layout::table, silent));
}

Maf read_maf(Records& records, const MafOptions& options, Monitor& monitor) {
  const std::list<Tally> tallies = read_calls(records, options, monitor);
  Maf maf{{{records.source(), all_names(tallies, &Tally::samples), all_names(tallies, &Tally::genes), true}}};
  BinaryTable& table = maf.table;
  table.values = BitMatrix(table.samples.size(), table.features.size());
  const NameIndex samples(table.samples);
  const NameIndex genes(table.features);
  for (const Tally& tally : tallies) {
    const Indices rows = samples.find(tally.samples.names());
    const Indices columns = genes.find(tally.genes.names());
    for (const auto& [sample, gene] : tally.calls) table.values.set(rows[sample], columns[gene]);
    for (std::size_t kind = 0; kind < tally.counts.size(); ++kind) {
      Maf::Count& count = maf.classes[tally.classes.names()[kind]];
      count.kept += tally.counts[kind].kept;
      count.dropped += tally.counts[kind].dropped;
    }
  }
  report_classes(maf, options.classes, monitor);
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
