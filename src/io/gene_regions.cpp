#include <algorithm>
#include <unordered_map>

#include "io/records.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/io/genotypes.hpp"

namespace oncoloom::io {
namespace {

class Genes {
 public:
  GeneRegion& operator[](const std::string& name) {
    const auto [entry, added] = positions_.emplace(name, list.size());
    if (added) list.push_back({.name = name});
    return list[entry->second];
  }

  std::vector<GeneRegion> list;

 private:
  std::unordered_map<std::string, std::size_t> positions_;
};

enum class Format : unsigned char { regions, regenie, saige };

bool is_chromosome(std::string_view field) {
  const std::string name = plain_chromosome(field);
  return is_one_of(name, {"X", "Y", "MT"}) || (name.size() <= 2 && parse_number(name).value_or(0) > 0);
}

/// A set list starts with the gene, where BED and GTF start with the chromosome.
Format format_of(const Source& source, Monitor& monitor) {
  constexpr int rows_seen = 20;
  Records records(source, Records::Layout::spaced, monitor);
  int sets = 0;
  int others = 0;
  for (int row = 0; row < rows_seen && records.next(); ++row) {
    const auto fields = records.fields();
    if (fields.size() > 2 && is_one_of(fields[1], {"var", "anno", "weight"})) return Format::saige;
    if (fields.size() > 1 && parse_locus(fields[1]) && !fields[0].contains(':')) return Format::saige;
    if (fields.size() < 4 || !records.try_number(2)) continue;
    ++(is_chromosome(fields[1]) && !is_chromosome(fields[0]) ? sets : others);
  }
  return sets > others ? Format::regenie : Format::regions;
}

/// regenie's "gene chrom pos id,id,...", or SAIGE's "gene var id id ..." and its earlier "gene id id ...".
void read_sets(const Source& source, Format format, Genes& genes, Monitor& monitor) {
  Records records(source, Records::Layout::spaced, monitor);
  Splitter ids;
  while (records.next()) {
    const auto fields = records.fields();
    std::size_t first = 3;
    if (format == Format::regenie) {
      records.require_fields(4, "a set, its chromosome and position, and its variants");
      if (genes.list.empty() && !is_chromosome(fields[1]) && !records.try_number(2)) continue;  // a header
      static_cast<void>(records.whole_number(2));
    } else {
      records.require_fields(2, "a set and its variants");
      if (is_one_of(fields[1], {"anno", "weight"})) continue;
      first = fields[1] == "var" ? 2 : 1;
    }
    GeneRegion& gene = genes[records.name(0)];
    for (std::size_t i = first; i < fields.size(); ++i) {
      const std::string text = records.text(i);
      ids.split(text, ',');
      for (const std::string_view id : ids.fields) {
        if (!id.empty()) gene.variants.emplace_back(id);
      }
    }
  }
}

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

void read_regions(const Source& source, Genes& genes, Monitor& monitor) {
  Records records(source, Records::Layout::headerless, monitor);
  while (records.next()) {
    const auto fields = records.fields();
    if (fields[0].starts_with("track") || fields[0].starts_with("browser")) continue;
    if (fields[0].starts_with('>')) break;  // a GFF3 may end with its sequences
    records.require_fields(4, "BED: chromosome, start, end and name");
    const bool is_gtf = fields.size() == 9 && !records.try_number(1) && !records.try_number(2);
    if (is_gtf ? !is_one_of(fields[2], {"gene", "ncRNA_gene", "pseudogene"})
               : genes.list.empty() && keyword(fields[1]).ends_with("start")) {
      continue;
    }
    const std::string name = is_gtf ? name_in_attributes(records.text(8)) : records.name(3);
    if (name.empty()) records.reject(8, "a gene_name, Name, gene_id or ID");
    if (name == ".") records.reject(3, "a gene's name");
    const std::size_t start_field = is_gtf ? 3 : 1;
    const Span span{plain_chromosome(records.name(0)), records.whole_number(start_field) + (is_gtf ? 0 : 1),
                    records.whole_number(start_field + 1)};
    if (span.last + 1 < span.first) records.reject(start_field + 1, "an end that is not before the start");
    genes[name].spans.push_back(span);
  }
}

}  // namespace

std::vector<GeneRegion> read_gene_regions(const Source& source, Monitor& monitor) {
  Genes genes;
  if (const Format format = format_of(source, monitor); format == Format::regions) {
    read_regions(source, genes, monitor);
  } else {
    read_sets(source, format, genes, monitor);
  }
  if (genes.list.empty()) {
    throw InputError(
        source.name() + ": the file has no gene",
        "give BED with names, GTF or GFF3 with \"gene\" lines, or regenie's or SAIGE's set list");
  }
  return std::move(genes.list);
}

}  // namespace oncoloom::io
