#include "io/records.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/io/tables.hpp"

namespace oncoloom::io {

std::vector<GeneSet> read_gene_sets(const Source& source, Monitor& monitor) {
  Records records(source, Records::Layout::headerless, monitor);
  std::vector<GeneSet> sets;
  UniqueIds names;
  while (records.next()) {
    records.require_fields(3, "GMT: a name, a description and genes");
    GeneSet& set = sets.emplace_back(GeneSet{.name = records.name(0)});
    names.add(set.name, records);
    for (std::size_t i = 2; i < records.fields().size(); ++i) {
      if (!records.fields()[i].empty()) set.genes.push_back(records.name(i));
    }
    set.genes = distinct(std::move(set.genes));
  }
  if (sets.empty()) throw InputError(source.name() + ": the file has no gene set");
  return sets;
}

}  // namespace oncoloom::io
