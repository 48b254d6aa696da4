#include "oncoloom/io/drugs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/records.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::io {
namespace {

bool is_title(std::string_view title) {
  return is_one_of(keyword(title), {"drug", "drugname", "compound", "name", "smile", "smiles", "gene",
                                    "genes", "target", "targets"});
}

/// The words between commas, semicolons and white space.
Names words_of(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == ',' || c == ';'; }, ' ');
  Splitter splitter;
  splitter.split(text, whitespace);
  Names words(splitter.fields.begin(), splitter.fields.end());
  std::erase(words, "");
  return words;
}

bool is_score(const std::string& title) {
  return std::ranges::any_of(std::array{"zip", "bliss", "loewe", "hsa", "synergy", "score"},
                             [word = keyword(title)](const char* part) { return word.contains(part); });
}

}  // namespace

std::map<std::string, std::string> read_drug_names(const Source& source, Monitor& monitor) {
  Records records(source, is_title, monitor);
  const Indices columns = records.assign_columns({{"smiles", "smile", "id", "drugid"}, {"name", "drugname"}});
  std::map<std::string, std::string> names;
  while (records.next()) {
    records.require_fields(std::ranges::max(columns) + 1, "a drug and its name");
    if (is_missing(records.fields()[columns[1]])) continue;
    const std::string name = records.name(columns[1]);
    std::string& kept = names.try_emplace(records.name(columns[0]), name).first->second;
    kept = std::min(kept, name);
  }
  return names;
}

std::vector<GeneSet> read_drug_targets(const Source& source, Monitor& monitor) {
  Records records(source, is_title, monitor);
  const Indices columns = records.assign_columns(
      {{"drug", "drugname", "compound", "name"}, {"gene", "genes", "genesymbol", "target", "targets"}});
  std::map<std::string, Names> targets;
  while (records.next()) {
    records.require_fields(std::ranges::max(columns) + 1, "a drug and a gene that it targets");
    Names& genes = targets[records.name(columns[0])];
    if (is_missing(records.fields()[columns[1]])) continue;
    for (std::string& gene : words_of(records.text(columns[1]))) genes.push_back(std::move(gene));
  }
  if (targets.empty()) throw InputError(source.name() + ": the file has no rows");
  std::vector<GeneSet> sets;
  sets.reserve(targets.size());
  for (auto& [drug, genes] : targets) sets.push_back({drug, distinct(std::move(genes))});
  return sets;
}

Synergy read_synergy(const Source& source, Monitor& monitor) {
  Records records(source, Records::Layout::table, monitor);
  const Names& header = records.header();
  const Indices drugs = records.assign_columns(
      {{"drug1", "druga", "drugrow", "compound1"}, {"drug2", "drugb", "drugcol", "compound2"}});
  Indices scores = indices_where(header.size(), [&](Index column) {
    return std::ranges::count(drugs, column) == 0 && is_score(header[column]);
  });
  if (scores.empty() || std::ranges::max(drugs) >= header.size()) {
    throw InputError(fmt::format("{}: expected a header with two drugs and a score, found {}", source.name(),
                                 preview(header, 8)),
                     "name the columns drug1, drug2 and, for example, zip, bliss, loewe, hsa or synergy");
  }
  scores = pick(scores, order_by_name(pick(header, scores)));
  Synergy synergy{pick(header, scores)};
  std::vector<double> values;
  while (records.next()) {
    if (is_missing(records.fields()[drugs[0]]) || is_missing(records.fields()[drugs[1]]))
      continue;  // a single drug
    synergy.drugs.emplace_back(records.name(drugs[0]), records.name(drugs[1]));
    for (const Index column : scores) values.push_back(records.number(column));
  }
  synergy.values = Matrix<double>(synergy.drugs.size(), scores.size(), values);
  return synergy;
}

}  // namespace oncoloom::io
