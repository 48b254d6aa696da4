#pragma once

#include "oncoloom/core/random.hpp"
#include "oncoloom/rinn/model.hpp"
#include "oncoloom/rinn/setting.hpp"
#include "oncoloom/rinn/study.hpp"

namespace oncoloom::rinn {

/// The joined samples in id order. Features are in name order, or as a model has them.
class Cohort {
 public:
  /// Prepared for training.
  Cohort(const Inputs& inputs, Monitor& monitor);
  /// With only the features and covariates of a model, and its scaling.
  Cohort(const Inputs& inputs, Description model, Monitor& monitor);

  /// Scales numeric covariates by all the samples, until scale_covariates().
  /// Throws InputError if there is nothing to learn from.
  void prepare_training();
  void scale_covariates(const Indices& rows);
  [[nodiscard]] std::size_t size() const { return samples.size(); }
  [[nodiscard]] std::size_t genes() const { return deg.cols(); }
  /// About the memory that training and scoring one network takes.
  [[nodiscard]] double training_bytes(const Setting& setting) const;

  Description description;  ///< Of its architecture only the inputs, covariates and outputs are set.
  Names samples;
  BitMatrix sga;
  BitMatrix deg;
  Matrix<double> covariates;
  Data data;

 private:
  void align(const Inputs& inputs, const Sheet* sheet, Monitor& monitor);
  void encode_covariates();

  Sheet sheet_;
  Indices sheet_rows_;
};

/// Who trains a network, who says when to stop, and who scores it.
struct Roles {
  Indices training;
  Indices validation;
  Indices test;

  /// The first two together, in order.
  [[nodiscard]] Indices seen() const;
  /// Moves a tenth of the training rows to validation.
  void set_validation_aside(Random random);
};

/// Fold `fold` of all_folds is scored, and the others train.
[[nodiscard]] Roles fold_roles(std::size_t samples, std::size_t fold, std::uint64_t key);

}  // namespace oncoloom::rinn
