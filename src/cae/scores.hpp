#pragma once

#include "cae/ridge.hpp"
#include "oncoloom/cae/evaluate.hpp"

namespace oncoloom::cae {

/// Counts of each true class (rows) by the class predicted.
using Confusion = Matrix<Index>;

/// Only the errors of reconstruction.
[[nodiscard]] Score score_errors(std::string selector, const Profiles& profiles, const Codes& codes);

/// Trains an SVM on the `split`'s kept rows of `values`, and counts its predictions for the held ones.
/// `classes` has one for each row of `values`; a row without is left out.
[[nodiscard]] Confusion classify(const Matrix<float>& values, const Indices& classes, std::size_t class_count,
                                 const learn::Split& split);

/// As scikit-learn gives them: zero where a denominator is.
[[nodiscard]] ClassScore score_class(const Confusion& confusion, std::size_t number);

/// Sets the accuracy, and the means over the classes that occur or are predicted.
void add_classification(const Confusion& confusion, Score& score);

/// The errors; and, with labels, an SVM that learns from the training rows and predicts the held-out ones.
[[nodiscard]] Score score_on_held_out(std::string selector, const Cohort& cohort, const Profiles& profiles,
                                      const Codes& codes);

/// The mean of each measure, under the first one's name.
[[nodiscard]] Score mean_score(const std::vector<Score>& scores);

/// The training rows of `codes` and then the held-out ones, as are the rows that rows_of() lists.
[[nodiscard]] Matrix<float> stacked(const Codes& codes);
[[nodiscard]] Indices rows_of(const learn::Split& split);

/// Each fold as the held part, with every class spread evenly.
[[nodiscard]] std::vector<learn::Split> folds_of(const Indices& rows, const Indices& classes,
                                                 std::size_t folds, Random random);

}  // namespace oncoloom::cae
