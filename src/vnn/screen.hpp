#pragma once

#include "oncoloom/learn/split.hpp"
#include "oncoloom/vnn/train.hpp"

namespace oncoloom::vnn {

/// The inputs joined by name. Cell lines and drugs are in name order.
struct Screen {
  Ontology ontology;
  Names bits;
  Data data;
  Indices given;   ///< The pairs of the responses; sorted, unless the method follows the file.
  Indices tested;  ///< Those of the test file, sorted.

  /// Some pairs, as `model` reads them.
  [[nodiscard]] Data for_model(const Model& model, const Indices& rows) const;
};

[[nodiscard]] Screen assemble(const Inputs& inputs, bool keep_order, Monitor& monitor);

/// About the memory of one training on the screen. Throws InputError if that is past a limit.
[[nodiscard]] double training_bytes(const Screen& screen, const Options& options);

/// Holds out a share of the pairs, the cell lines or the drugs. Repeated measurements stay together.
[[nodiscard]] learn::Split hold_out(const Data& data, const Indices& rows, Split split, double share,
                                    Random random);
/// Likewise, each of `folds` in turn. There are fewer if there are too few to hold out.
[[nodiscard]] std::vector<learn::Split> make_folds(const Data& data, const Indices& rows, Split split,
                                                   std::size_t folds, Random random);

/// The rows to train on and those to score. Throws InputError if the first are too few, or all equal.
[[nodiscard]] learn::Split training_and_test(const Screen& screen, Split split, double holdout,
                                             const run::Scheduler& scheduler);

}  // namespace oncoloom::vnn
