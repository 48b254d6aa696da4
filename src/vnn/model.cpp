#include "oncoloom/vnn/model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oncoloom/core/error.hpp"

namespace oncoloom::vnn {
namespace {

/// Links as rows of (term, member), in the ontology's order.
Matrix<Index> link_table(const std::vector<Indices>& members) {
  Indices flat;
  for (Index term = 0; term < members.size(); ++term) {
    for (const Index member : members[term]) flat.insert(flat.end(), {term, member});
  }
  return {flat.size() / 2, 2, flat};
}

std::vector<OntologyLinks::Link> named_links(const Archive& model, const std::string& name,
                                             const Names& members) {
  const Names& terms = model.list("terms");
  const auto& table = model.array<Index>(name, {}, 2);
  std::vector<OntologyLinks::Link> links;
  for (std::size_t i = 0; i < table.rows(); ++i) {
    if (table(i, 0) >= terms.size() || table(i, 1) >= members.size()) model.reject(name);
    links.push_back({terms[table(i, 0)], members[table(i, 1)]});
  }
  return links;
}

void require_known(const UsedRows& used, const Names& ids, const Responses& pairs, const Labels& table,
                   std::string_view what) {
  if (const auto unknown = std::ranges::find(used.places, absent); unknown != used.places.end()) {
    const auto row = static_cast<std::size_t>(unknown - used.places.begin());
    throw InputError(
        fmt::format("{}:{}: expected a {} of {}, found \"{}\"", pairs.source,
                    pairs.lines.empty() ? row + 1 : pairs.lines[row], what, table.source, ids[row]),
        fmt::format("it has {}", preview(table.samples)));
  }
}

}  // namespace

UsedRows used_rows(const Labels& table, const Names& ids) {
  UsedRows used{.places = NameIndex(table.samples).find(ids)};
  Indices place_of_row(table.samples.size(), absent);
  for (const Index row : used.places) {
    if (row != absent) place_of_row[row] = 0;
  }
  for (const Index row : order_by_name(table.samples)) {
    if (place_of_row[row] == absent) continue;
    place_of_row[row] = static_cast<Index>(used.rows.size());
    used.rows.push_back(row);
  }
  for (Index& place : used.places) {
    if (place != absent) place = place_of_row[place];
  }
  return used;
}

Description Description::load(const Archive& model) {
  const OntologyLinks links{model.source, named_links(model, "child_links", model.list("terms")),
                            named_links(model, "gene_links", model.list("genes"))};
  return {Ontology::build(links), model.list("bits"), model.number("response_shift"),
          model.number("response_scale")};
}

void Description::store(Archive& model) const {
  model.lists["terms"] = ontology.terms;
  model.lists["genes"] = ontology.genes;
  model.lists["bits"] = bits;
  model.arrays["child_links"] = link_table(ontology.children);
  model.arrays["gene_links"] = link_table(ontology.annotations);
  model.set_number("response_shift", shift);
  model.set_number("response_scale", scale);
}

std::vector<float> Predictor::predict(const Data& data, std::span<const Index> rows) const {
  // Memory grows with terms x cell lines, so a batch takes a limited number of cell lines, with all their
  // pairs.
  const Capacity capacity{std::min<std::size_t>(rows.size(), 1 << 17),
                          std::min<std::size_t>(data.genotypes.rows(), 128), data.fingerprints.rows()};
  Network network(description_.ontology, description_.bits.size(), capacity, nullptr);
  network.parameters().load(model_);
  Batch batch(data, capacity);
  Indices order = all_indices(rows.size());
  const auto cell_at = [&](Index i) { return data.cells[rows[i]]; };
  std::ranges::stable_sort(order, {}, cell_at);

  std::vector<float> predicted(rows.size());
  for (std::size_t first = 0; first < order.size();) {
    Indices pairs;
    for (std::size_t i = first; i < order.size() && pairs.size() < capacity.rows &&
                                cell_at(order[i]) < cell_at(order[first]) + capacity.cells;
         ++i) {
      pairs.push_back(rows[order[i]]);
    }
    batch.load(pairs);
    const Matrix<float> outputs = network.predict(batch);
    for (const float output : outputs.flat()) {
      predicted[order[first++]] = static_cast<float>(description_.shift + description_.scale * output);
    }
  }
  return predicted;
}

Survivors Predictor::survivors() const {
  Network network(description_.ontology, description_.bits.size(), {}, nullptr);
  network.parameters().load(model_);
  return network.survivors();
}

std::vector<float> predict(const Archive& model, const BinaryTable& genotypes,
                           const BinaryTable& fingerprints, const Responses& pairs) {
  const Predictor predictor(model);
  const Description& description = predictor.description();
  UsedRows cells = used_rows(genotypes, pairs.cells);
  UsedRows drugs = used_rows(fingerprints, pairs.drugs);
  require_known(cells, pairs.cells, pairs, genotypes, "cell line");
  require_known(drugs, pairs.drugs, pairs, fingerprints, "drug");
  if (fingerprints.features.size() != description.bits.size()) {
    throw InputError(fmt::format("{}: expected fingerprints of {} bits, found {}", fingerprints.source,
                                 description.bits.size(), fingerprints.features.size()));
  }
  const Data data{genotypes.aligned(cells.rows, description.ontology.genes),
                  fingerprints.aligned(drugs.rows, description.bits), std::move(cells.places),
                  std::move(drugs.places), std::vector<float>(pairs.cells.size())};
  return predictor.predict(data, all_indices(pairs.cells.size()));
}

}  // namespace oncoloom::vnn
