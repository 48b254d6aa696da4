#include "rinn/cohort.hpp"

#include <fmt/format.h>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/learn/split.hpp"

namespace oncoloom::rinn {

Cohort::Cohort(const Inputs& inputs, Monitor& monitor)
    : description{.inputs = distinct(inputs.sga.features), .outputs = distinct(inputs.deg.features)} {
  constexpr std::size_t min_samples = 20;
  align(inputs, monitor);
  if (size() < min_samples) {
    throw InputError(
        fmt::format("training needs at least {} samples, but the inputs share {}", min_samples, size()));
  }
  scale_covariates(all_indices(size()));
}

Cohort::Cohort(const Inputs& inputs, Description model, Monitor& monitor) : description(std::move(model)) {
  description.check_covariates(inputs.covariates.get());
  align(inputs, monitor);
  encode_covariates();
}

void Cohort::align(const Inputs& inputs, Monitor& monitor) {
  std::vector<const Labels*> tables{&inputs.sga, &inputs.deg};
  if (inputs.covariates) {
    sheet_ = complete_cases(*inputs.covariates, monitor);
    tables.push_back(&sheet_);
  }
  Join join = join_samples(tables, monitor);
  samples = std::move(join.samples);
  sheet_rows_ = inputs.covariates ? join.rows[2] : all_indices(size());
  sga = inputs.sga.aligned(join.rows[0], description.inputs);
  deg = inputs.deg.aligned(join.rows[1], description.outputs);
  deg_by_gene = deg.transposed();
  data = {compute::SparseRows(sga), compute::PackedRows(deg)};
}

void Cohort::scale_covariates(const Indices& rows) {
  description.covariates = Covariates(sheet_, sheet_rows_, pick(sheet_rows_, rows));
  encode_covariates();
}

void Cohort::encode_covariates() {
  covariates = description.covariates.encode(sheet_, sheet_rows_);
  data.covariates = compute::Tensor(covariates.cast<float>());
  description.architecture.inputs = sga.cols();
  description.architecture.covariates = covariates.cols();
  description.architecture.outputs = genes();
}

Indices Roles::seen() const {
  Indices rows;
  std::ranges::merge(training, validation, std::back_inserter(rows));
  return rows;
}

void Roles::set_validation_aside(Random random) {
  constexpr double share = 0.1;
  auto [kept, held] = learn::hold_out(training, share, random);
  training = std::move(kept);
  validation = std::move(held);
}

Roles fold_roles(std::size_t samples, std::size_t fold, std::uint64_t key) {
  const Indices folds = learn::assign_folds(Indices(samples), all_folds, Random(key));
  return {.training = indices_where(samples, [&](Index i) { return folds[i] != fold; }),
          .test = indices_where(samples, [&](Index i) { return folds[i] == fold; })};
}

}  // namespace oncoloom::rinn
