#include "cae/scores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "oncoloom/core/error.hpp"
#include "oncoloom/learn/svm.hpp"

namespace oncoloom::cae {
namespace {

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

template <class Counts>
double total(const Counts& counts) {
  return std::reduce(counts.begin(), counts.end(), 0.0);
}

}  // namespace

Score score_errors(std::string selector, const Profiles& profiles, const Codes& codes) {
  const Ridge ridge(profiles.training, codes.training);
  return {std::move(selector), codes.training.cols(), ridge.training_mse(),
          ridge.mse(codes.held_out, profiles.held_out)};
}

Confusion classify(const Matrix<float>& values, const Indices& classes, std::size_t class_count,
                   const learn::Split& split) {
  Confusion confusion(class_count, class_count);
  Indices training = split.kept;
  std::erase_if(training, [&](Index row) { return classes[row] == absent; });
  if (training.empty() || split.held.empty()) return confusion;
  const learn::LinearSvm svm(values.select_rows(training), pick(classes, training));
  const Indices predicted = svm.predict(values.select_rows(split.held));
  for (std::size_t i = 0; i < predicted.size(); ++i) {
    if (const Index actual = classes[split.held[i]]; actual != absent) ++confusion(actual, predicted[i]);
  }
  return confusion;
}

ClassScore score_class(const Confusion& confusion, std::size_t number) {
  const double right = confusion(number, number);
  const double predicted = total(confusion.column(number));
  const double actual = total(confusion.row(number));
  return {static_cast<std::size_t>(actual), ratio(right, predicted), ratio(right, actual),
          ratio(2 * right, predicted + actual)};
}

void add_classification(const Confusion& confusion, Score& score) {
  const Indices seen = indices_where(
      confusion.rows(), [&](Index c) { return total(confusion.row(c)) + total(confusion.column(c)) > 0; });
  if (seen.empty()) return;
  score.accuracy = score.precision = score.recall = score.f1 = 0;
  const auto count = static_cast<double>(seen.size());
  for (const Index c : seen) {
    const ClassScore own = score_class(confusion, c);
    score.accuracy += confusion(c, c);
    score.precision += own.precision / count;
    score.recall += own.recall / count;
    score.f1 += own.f1 / count;
  }
  score.accuracy /= total(confusion.flat());
}

Score score_on_held_out(std::string selector, const Cohort& cohort, const Profiles& profiles,
                        const Codes& codes) {
  Score score = score_errors(std::move(selector), profiles, codes);
  if (!cohort.has_labels()) return score;
  const Indices rows = rows_of(profiles.split);
  const std::size_t kept = codes.training.rows();
  const learn::Split positions{all_indices(kept),
                               indices_where(rows.size(), [&](Index i) { return i >= kept; })};
  add_classification(
      classify(stacked(codes), pick(cohort.classes, rows), cohort.class_names.size(), positions), score);
  return score;
}

Score mean_score(const std::vector<Score>& scores) {
  Score mean = scores.front();
  for (const auto field : {&Score::training_mse, &Score::held_out_mse, &Score::accuracy, &Score::precision,
                           &Score::recall, &Score::f1}) {
    for (std::size_t i = 1; i < scores.size(); ++i) mean.*field += scores[i].*field;
    mean.*field /= static_cast<double>(scores.size());
  }
  return mean;
}

Matrix<float> stacked(const Codes& codes) {
  Matrix<float> both(codes.training.rows() + codes.held_out.rows(), codes.training.cols());
  std::ranges::copy(codes.held_out.flat(), std::ranges::copy(codes.training.flat(), both.data()).out);
  return both;
}

Indices rows_of(const learn::Split& split) {
  Indices rows = split.kept;
  rows.append_range(split.held);
  return rows;
}

std::vector<learn::Split> folds_of(const Indices& rows, const Indices& classes, std::size_t folds,
                                   Random random) {
  if (rows.size() < folds)
    throw InputError(fmt::format("--folds is {}, but only {} samples have a label", folds, rows.size()));
  const Indices fold_of = learn::assign_folds(pick(classes, rows), folds, random);
  std::vector<learn::Split> splits(folds);
  for (std::size_t fold = 0; fold < folds; ++fold) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      (fold_of[i] == fold ? splits[fold].held : splits[fold].kept).push_back(rows[i]);
    }
  }
  return splits;
}

}  // namespace oncoloom::cae
