#pragma once

#include <span>

/// Coordinate descent's two kernels, on a column of data in single precision and a residual in double.
namespace oncoloom::compute {

[[nodiscard]] double dot_column(std::span<const float> column, std::span<const double> values);

/// out += factor * column.
void add_column(double factor, std::span<const float> column, std::span<double> out);

}  // namespace oncoloom::compute
