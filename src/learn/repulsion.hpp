#pragma once

#include <vector>

#include "oncoloom/compute/forces.hpp"

namespace oncoloom::learn {

/// t-SNE's repulsion by Barnes and Hut's method: a distant cell of points acts from their centre.
/// Neighbouring points share one list of cells, so that the sums are vector operations.
class Repulsion {
 public:
  explicit Repulsion(std::size_t points);

  /// Sets `pushes` (2 x points) to each point's sum over the others of q^2 times the offset from them, and
  /// returns the sum of q over all ordered pairs. It is quickest if the points move little between calls.
  double apply(const Matrix<float>& points, Matrix<float>& pushes);

 private:
  struct Cell {
    compute::Mass mass;
    float left = 0, right = 0, bottom = 0, top = 0;

    [[nodiscard]] Cell with(const Cell& other) const;
  };

  /// Orders the points of a cell, so that those of each cell within it lie together in the plane.
  void sort(const Matrix<float>& points, std::span<Index> part);
  void measure(const Matrix<float>& points);
  /// Appends what stands for a cell, as the points of `target` see it.
  void collect(const Cell& target, std::size_t level, std::size_t number,
               std::vector<compute::Mass>& masses) const;

  Indices order_;
  /// A cell of level n has 2^n points of `order_`, or the last few. The last level has one cell.
  std::vector<std::vector<Cell>> levels_;
  std::size_t calls_ = 0;
};

}  // namespace oncoloom::learn
