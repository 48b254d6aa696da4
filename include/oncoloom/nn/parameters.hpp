#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "oncoloom/compute/split.hpp"
#include "oncoloom/core/archive.hpp"
#include "oncoloom/core/random.hpp"

namespace oncoloom::nn {

class Snapshot;

/// What is added to the loss for one parameter. Adam applies the first two, Proximal the others.
struct Penalty {
  float l1 = 0;               ///< Times the sum of |w|.
  float l2 = 0;               ///< Times half the sum of squares.
  float l0 = 0;               ///< Times the number of non-zero weights.
  float group = 0;            ///< Times the sum of the rows' lengths.
  float decay = 0;            ///< Each proximal step divides the weights by 1 + decay.
  std::size_t free_rows = 0;  ///< The last rows are exempt from l1 and l2.
};

/// A named matrix of weights, or a run of its columns: wide ones are cut into pieces that fit the cache.
struct Parameter {
  std::string name;
  std::size_t index = 0;      ///< Position among the network's parameters.
  std::size_t first_col = 0;  ///< Of this piece in the named matrix.
  std::size_t all_cols = 0;
  compute::Tensor value;
  Penalty penalty;
  float rate_scale = 1;     ///< Multiplies the optimiser's rate.
  bool keep_zeros = false;  ///< Adam leaves exact zeros alone.
};

/// Gives the starting value at a row and column of a named matrix. Null means zeros.
using Initialiser = std::function<double(std::size_t row, std::size_t col)>;

/// These draw from `random`, which must outlive them.
[[nodiscard]] Initialiser normal(Random& random, double sd);
[[nodiscard]] Initialiser uniform(Random& random, double limit);

struct Shape {
  std::size_t rows = 0;
  std::size_t cols = 0;
};

/// All the weights of one network. References to them stay valid.
class Parameters {
 public:
  Parameter& add(std::string name, Shape shape, const Initialiser& initialiser = {}, Penalty penalty = {});
  /// Adds the columns from `first_col` of a matrix with `all_cols`.
  Parameter& add_piece(std::string name, Shape shape, std::size_t first_col, std::size_t all_cols,
                       const Initialiser& initialiser, Penalty penalty);

  [[nodiscard]] const std::deque<Parameter>& all() const { return parameters_; }

  /// Room for the gradient of `parameter`, or of some rows of it, valid until this thread's next call.
  /// Backward passes hand each gradient to the optimiser as soon as it is complete, so one cache-warm buffer
  /// serves all.
  [[nodiscard]] compute::View gradient(const Parameter& parameter, std::size_t rows = SIZE_MAX) const;

  /// One array for each name.
  void store(Archive& archive) const;
  void load(const Archive& archive);
  void keep(Snapshot& snapshot) const;

  /// Zeroed tensors of the parameters' shapes, by index.
  [[nodiscard]] std::vector<compute::Tensor> same_shapes() const;
  void copy_to(const std::vector<compute::Tensor>& tensors) const;
  void copy_from(const std::vector<compute::Tensor>& tensors);

 private:
  std::deque<Parameter> parameters_;
  compute::Scratch scratch_;
};

/// Writes `values`, which belong to `parameter` from `first_row` on, into its named matrix in `archive`.
void store_piece(const Parameter& parameter, compute::View values, std::size_t first_row, Archive& archive);

}  // namespace oncoloom::nn
