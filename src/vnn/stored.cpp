#include <algorithm>

#include "oncoloom/core/random.hpp"
#include "oncoloom/learn/predictors.hpp"
#include "oncoloom/vnn/model.hpp"

// The parts of a model, to and from its file.
namespace oncoloom::vnn {
namespace {

/// Links as rows of (owner, member).
Matrix<Index> link_table(const std::vector<Indices>& members) {
  Indices flat;
  for (Index owner = 0; owner < members.size(); ++owner) {
    for (const Index member : members[owner]) flat.insert(flat.end(), {owner, member});
  }
  return {flat.size() / 2, 2, flat};
}

/// The rows must ascend, since the weights follow their order.
std::vector<Indices> read_links(const Archive& model, const std::string& name, std::size_t owners,
                                std::size_t members) {
  const auto& table = model.array<Index>(name, {}, 2);
  std::vector<Indices> lists(owners);
  for (std::size_t i = 0; i < table.rows(); ++i) {
    if (table(i, 0) >= owners || table(i, 1) >= members ||
        (i > 0 && !std::ranges::lexicographical_compare(table.row(i - 1), table.row(i)))) {
      model.reject(name);
    }
    lists[table(i, 0)].push_back(table(i, 1));
  }
  return lists;
}

}  // namespace

Description Description::load(const Archive& model) {
  Ontology ontology{model.list("terms"), model.list("genes")};
  const std::size_t terms = ontology.terms.size();
  if (terms == 0) model.reject("terms");
  ontology.children = read_links(model, "child_links", terms, terms);
  ontology.annotations = read_links(model, "gene_links", terms, ontology.genes.size());
  std::vector<bool> reached(terms);
  reached.back() = true;
  for (std::size_t term = terms; term-- > 0;) {
    if (!reached[term]) model.reject("child_links");
    if (term + 1 < terms && ontology.children[term].empty() && ontology.annotations[term].empty())
      model.reject("gene_links");
    for (const Index child : ontology.children[term]) {
      if (child >= term) model.reject("child_links");
      reached[child] = true;
    }
  }
  return {std::move(ontology), model.list("bits"), model.number("response_shift"),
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

Evidence Evidence::load(const Archive& model) {
  const auto& row = model.array<double>("evidence", 1, 3);
  return {row(0, 0), row(0, 1), row(0, 2)};
}

void Evidence::store(Archive& model) const {
  model.arrays["evidence"] = as_row(std::vector{p, within_drug_pearson, slope});
}

Readout Readout::load(const Archive& model, const Description& description) {
  Readout readout{.drugs = model.list("drugs"),
                  .markers = model.indices("markers", description.ontology.genes.size()),
                  .cells = model.list("cells")};
  const std::size_t width = first_effect + readout.markers.size();
  readout.weights = model.array<float>("readout", readout.drugs.size(), width);
  const auto frequencies = model.array<float>("marker_frequencies", 1, readout.markers.size()).flat();
  readout.marker_frequencies.assign_range(frequencies);
  const auto checksums = model.array<Index>("cell_checksums", 1, readout.cells.size()).flat();
  readout.checksums.assign_range(checksums);

  readout.similarity_weights = model.array<float>("similarity_weights", {}, width);
  if (readout.similarity_weights.rows() == 0) model.reject("similarity_weights");
  readout.landmarks = BitMatrix(readout.similarity_weights.rows() - 1, description.bits.size());
  const auto ones = read_links(model, "landmark_bits", readout.landmarks.rows(), readout.landmarks.cols());
  for (std::size_t i = 0; i < ones.size(); ++i) {
    for (const Index bit : ones[i]) readout.landmarks.set(i, bit);
  }
  return readout;
}

void Readout::store(Archive& model) const {
  model.lists["drugs"] = drugs;
  model.lists["cells"] = cells;
  model.arrays["readout"] = weights;
  model.arrays["markers"] = as_row(markers);
  model.arrays["marker_frequencies"] = as_row(marker_frequencies);
  model.arrays["cell_checksums"] = as_row(checksums);
  model.arrays["similarity_weights"] = similarity_weights;
  model.arrays["landmark_bits"] = link_table(learn::list_ones(landmarks));
}

Index Readout::checksum(std::span<const Word> genotype) {
  std::uint64_t sum = 0;
  for (const Word word : genotype) sum = Random(sum ^ word).next();
  return static_cast<Index>(sum >> 33);  // files hold signed integers
}

}  // namespace oncoloom::vnn
