#include "rinn/cohort.hpp"

#include <fmt/format.h>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/core/sheets.hpp"
#include "oncoloom/learn/split.hpp"

namespace oncoloom::rinn {
namespace {

bool has_equal_rows(const BitMatrix& bits) {
  return std::ranges::all_of(all_indices(bits.rows()),
                             [&](Index i) { return std::ranges::equal(bits.row(i), bits.row(0)); });
}

}  // namespace

Cohort::Cohort(const Inputs& inputs, Monitor& monitor)
    : description{.inputs = distinct(inputs.sga.features), .outputs = distinct(inputs.deg.features)} {
  align(inputs, inputs.covariates.get(), monitor);
  prepare_training();
}

Cohort::Cohort(const Inputs& inputs, Description model, Monitor& monitor) : description(std::move(model)) {
  description.check_covariates(inputs.covariates.get());
  Indices columns;
  for (const auto& name : description.covariates.names()) columns.push_back(inputs.covariates->column(name));
  const Sheet needed = columns.empty() ? Sheet() : with_columns(*inputs.covariates, columns);
  align(inputs, columns.empty() ? nullptr : &needed, monitor);
  encode_covariates();
}

void Cohort::prepare_training() {
  constexpr std::size_t min_samples = 20;
  constexpr std::size_t max_columns = 500;  // the baseline costs their cube for each gene
  if (size() < min_samples) {
    throw InputError(
        fmt::format("training needs at least {} samples, but the inputs share {}", min_samples, size()));
  }
  if (has_equal_rows(sga) || has_equal_rows(deg)) {
    throw InputError(fmt::format("all {} samples have the same {}, so there is nothing to learn", size(),
                                 has_equal_rows(sga) ? "alterations" : "expression changes"));
  }
  description.covariates = Covariates(sheet_, sheet_rows_, sheet_rows_);
  if (const std::size_t width = description.covariates.width(); width > max_columns) {
    throw InputError(fmt::format("{}: {} columns of covariates, counting each category, but the limit is {}",
                                 sheet_.source, width, max_columns),
                     "keep fewer, or their principal components");
  }
  encode_covariates();
}

double Cohort::training_bytes(const Setting& setting) const {
  // The weights, Adam's two moments, the best epoch's, a gradient and the model that is returned.
  constexpr double copies = 6;
  const auto hidden = static_cast<double>(setting.hidden);
  const double units = hidden * static_cast<double>(setting.depth());
  const double weights =
      static_cast<double>(sga.cols() + covariates.cols()) * (setting.arch == Arch::rinn ? units : hidden) +
      (units - hidden) * hidden +
      (hidden + static_cast<double>(covariates.cols())) * static_cast<double>(genes());
  const double states = 3 * units * static_cast<double>(std::min(setting.batch, size()));
  const double logits = static_cast<double>(size() * genes()) / all_folds;
  return sizeof(float) * (copies * weights + states + logits);
}

void Cohort::align(const Inputs& inputs, const Sheet* sheet, Monitor& monitor) {
  std::vector<const Labels*> tables{&inputs.sga, &inputs.deg};
  if (sheet != nullptr) {
    sheet_ = complete_cases(*sheet, monitor);
    tables.push_back(&sheet_);
  }
  Join join = join_samples(tables, monitor);
  samples = std::move(join.samples);
  sheet_rows_ = sheet != nullptr ? join.rows[2] : all_indices(size());
  sga = inputs.sga.aligned(join.rows[0], description.inputs);
  deg = inputs.deg.aligned(join.rows[1], description.outputs);
  data = {compute::SparseRows(sga), compute::PackedRows(deg)};
}

void Cohort::scale_covariates(const Indices& rows) {
  description.covariates = Covariates(sheet_, sheet_rows_, pick(sheet_rows_, rows));
  encode_covariates();
}

void Cohort::encode_covariates() {
  covariates = description.encode(sheet_, sheet_rows_);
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
