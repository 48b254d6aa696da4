#include "oncoloom/nn/parameters.hpp"

#include <algorithm>

#include "oncoloom/compute/linear.hpp"
#include "oncoloom/nn/resumption.hpp"

namespace oncoloom::nn {
namespace {

void assign(const Parameter& parameter, const Initialiser& value_at) {
  Matrix<float> values(parameter.value.rows, parameter.value.cols);
  for (std::size_t i = 0; i < values.rows(); ++i) {
    for (std::size_t j = 0; j < values.cols(); ++j) {
      values(i, j) = static_cast<float>(value_at(i, parameter.first_col + j));
    }
  }
  compute::upload(values.flat(), parameter.value);
}

}  // namespace

Initialiser normal(Random& random, double sd) {
  return [&random, sd](std::size_t, std::size_t) { return sd * random.normal(); };
}

Initialiser uniform(Random& random, double limit) {
  return [&random, limit](std::size_t, std::size_t) { return random.uniform(-limit, limit); };
}

Parameter& Parameters::add(std::string name, Shape shape, const Initialiser& initialiser, Penalty penalty) {
  return add_piece(std::move(name), shape, 0, shape.cols, initialiser, penalty);
}

Parameter& Parameters::add_piece(std::string name, Shape shape, std::size_t first_col, std::size_t all_cols,
                                 const Initialiser& initialiser, Penalty penalty) {
  Parameter& parameter =
      parameters_.emplace_back(Parameter{std::move(name), parameters_.size(), first_col, all_cols,
                                         compute::Tensor(shape.rows, shape.cols), penalty});
  if (initialiser) assign(parameter, initialiser);
  return parameter;
}

compute::View Parameters::gradient(const Parameter& parameter, std::size_t rows) const {
  return scratch_.take(std::min(rows, parameter.value.rows), parameter.value.cols);
}

void store_piece(const Parameter& parameter, compute::View values, std::size_t first_row, Archive& archive) {
  auto entry = archive.arrays.find(parameter.name);
  if (entry == archive.arrays.end()) {
    entry =
        archive.arrays.emplace(parameter.name, Matrix<float>(parameter.value.rows, parameter.all_cols)).first;
  }
  auto& whole = std::get<Matrix<float>>(entry->second);
  const Matrix<float> piece = compute::download(values);
  for (std::size_t i = 0; i < piece.rows(); ++i) {
    std::ranges::copy(piece.row(i), whole.row(first_row + i).subspan(parameter.first_col).begin());
  }
}

void Parameters::store(Archive& archive) const {
  for (const Parameter& parameter : parameters_) store_piece(parameter, parameter.value, 0, archive);
}

void Parameters::load(const Archive& archive) {
  for (const Parameter& parameter : parameters_) {
    const auto& whole = archive.array<float>(parameter.name, parameter.value.rows, parameter.all_cols);
    assign(parameter, [&](std::size_t row, std::size_t col) { return whole(row, col); });
  }
}

void Parameters::keep(Snapshot& snapshot) const {
  for (const Parameter& parameter : parameters_) snapshot.keep(parameter.value);
}

std::vector<compute::Tensor> Parameters::same_shapes() const {
  std::vector<compute::Tensor> tensors;
  tensors.reserve(parameters_.size());
  for (const Parameter& parameter : parameters_) {
    tensors.emplace_back(parameter.value.rows, parameter.value.cols);
  }
  return tensors;
}

void Parameters::copy_to(const std::vector<compute::Tensor>& tensors) const {
  for (const Parameter& parameter : parameters_) compute::copy(parameter.value, tensors[parameter.index]);
}

void Parameters::copy_from(const std::vector<compute::Tensor>& tensors) {
  for (const Parameter& parameter : parameters_) compute::copy(tensors[parameter.index], parameter.value);
}

}  // namespace oncoloom::nn
