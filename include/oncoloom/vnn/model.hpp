#pragma once

#include <span>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"
#include "oncoloom/vnn/network.hpp"

namespace oncoloom::vnn {

/// Everything about a trained network but its weights, as a model file has it.
struct Description {
  Ontology ontology;
  Names bits;
  /// A response is shift + scale * the network's output.
  double shift = 0;
  double scale = 1;

  [[nodiscard]] static Description load(const Archive& model);
  void store(Archive& model) const;
};

/// A stored network, ready to predict.
class Predictor {
 public:
  explicit Predictor(const Archive& model) : model_(model), description_(Description::load(model)) {}

  [[nodiscard]] const Description& description() const { return description_; }
  /// The predicted response for each of `rows`, which are pairs of `data`.
  [[nodiscard]] std::vector<float> predict(const Data& data, std::span<const Index> rows) const;
  [[nodiscard]] Survivors survivors() const;

 private:
  const Archive& model_;
  Description description_;
};

/// The predicted response for each row of `pairs`. Throws InputError, naming the line, for a cell line
/// or a drug that the tables lack.
[[nodiscard]] std::vector<float> predict(const Archive& model, const BinaryTable& genotypes,
                                         const BinaryTable& fingerprints, const Responses& pairs);

/// The rows of `table` that `ids` name, in the order of their names, and each id's place among them.
/// An id that the table lacks gets `absent`.
struct UsedRows {
  Indices rows;
  Indices places;
};
[[nodiscard]] UsedRows used_rows(const Labels& table, const Names& ids);

}  // namespace oncoloom::vnn
