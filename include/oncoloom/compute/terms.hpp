#pragma once

#include "oncoloom/compute/subsystem.hpp"
#include "oncoloom/compute/wiring.hpp"

/// The passes over an ontology's terms. Those of one range must be unrelated, and other threads may meanwhile
/// work on other terms that are unrelated to them.
namespace oncoloom::compute {

struct Terms {
  const Wiring* wiring = nullptr;
  UnitArrays units;
  View gates;   ///< links x 1
  View direct;  ///< links x term_width
  View blocks;  ///< A term_width x term_width matrix in each row.
  View block_gradients;

  Cases cases;  ///< Those of all the terms.
  /// All the cases x case_stride. A term's part holds its tanh, until its backward pass puts its deltas
  /// there.
  View values;
  View root_delta;  ///< term_width x the root's cases
};

/// The floats in the one row of scratch that each thread needs.
[[nodiscard]] std::size_t term_scratch(std::size_t most_cases, std::size_t most_links);

/// A term's input is the sum of block * state over its children, and of gate * direct over its altered genes.
/// With `reweigh`, its counts and sums are first taken afresh from the root's.
void terms_forward(const Terms& terms, TermRange range, Statistics statistics, bool reweigh,
                   const View& scratch);
/// `state` is term_width x its cases.
void term_state(const Terms& terms, Index term, const View& state);

/// The first rows of these take the gradients of the range's links.
struct LinkGradients {
  View gates;
  View direct;
};
/// The parents' passes come first. A `head_weight` of zero skips the heads and leaves their gradients alone.
/// Otherwise `total` gains their losses, as in unit_backward().
void terms_backward(const Terms& terms, TermRange range, float head_weight, const LinkGradients& gradients,
                    const View& scratch, Total& total);

}  // namespace oncoloom::compute
