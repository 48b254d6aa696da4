#include <unordered_map>

#include "io/records.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/io/genotypes.hpp"

namespace oncoloom::io {
namespace {

/// The value of the first of the usual keys for a gene's name, in GTF's or GFF3's last column.
std::string name_in_attributes(std::string_view attributes) {
  Splitter splitter;
  splitter.split(attributes, ';');
  for (const std::string_view key : {"gene_name ", "gene_name=", "Name=", "gene_id ", "ID="}) {
    for (std::string_view entry : splitter.fields) {
      if (!entry.starts_with(key)) continue;
      std::string name(entry.substr(key.size()));
      std::erase(name, '"');
      return name;
    }
  }
  return {};
}

}  // namespace

std::vector<GeneRegion> read_gene_regions(const Source& source, Monitor& monitor) {
  Records records(source, Records::Layout::headerless, monitor);
  std::vector<GeneRegion> genes;
  std::unordered_map<std::string, std::size_t> positions;
  while (records.next()) {
    const auto fields = records.fields();
    if (fields[0].starts_with("track") || fields[0].starts_with("browser")) continue;
    records.require_fields(4, "BED: chromosome, start, end and name");
    const bool is_gtf = fields.size() == 9 && !records.try_number(1) && !records.try_number(2);
    if (is_gtf ? fields[2] != "gene" : genes.empty() && keyword(fields[1]).ends_with("start")) continue;

    const std::string name = is_gtf ? name_in_attributes(records.text(8)) : records.name(3);
    if (name.empty()) records.reject(8, "a gene_name, Name, gene_id or ID");
    const std::size_t start_field = is_gtf ? 3 : 1;
    const GeneRegion::Span span{plain_chromosome(records.name(0)),
                                records.whole_number(start_field) + (is_gtf ? 0 : 1),
                                records.whole_number(start_field + 1)};
    if (span.last + 1 < span.first) records.reject(start_field + 1, "an end that is not before the start");
    const auto [entry, added] = positions.emplace(name, genes.size());
    if (added) genes.push_back({.name = name});
    genes[entry->second].spans.push_back(span);
  }
  if (genes.empty()) {
    throw InputError(source.name() + ": the file has no gene",
                     "give BED with names, or GTF or GFF3 with \"gene\" lines");
  }
  return genes;
}

}  // namespace oncoloom::io
