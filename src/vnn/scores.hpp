#pragma once

#include "vnn/screen.hpp"
#include "vnn/vectors.hpp"

namespace oncoloom::vnn {

/// The correlations of `predicted` with `observed`, where `drugs` numbers each pair's drug.
[[nodiscard]] Score score(std::string model, const Indices& drugs, const std::vector<double>& predicted,
                          const std::vector<double>& observed);
/// The same against the responses of some rows.
[[nodiscard]] Score score(std::string model, const Data& data, const Indices& rows,
                          const std::vector<double>& predicted);

/// A way of predicting that uses neither genotypes nor fingerprints.
struct Baseline {
  std::string name;
  std::vector<double> predicted;  ///< For the held rows.
  double parameters = 0;
};

/// The drug's mean; that plus the cell line's mean residual; and that plus what the drug's other residuals
/// predict through the covariance between cell lines, unless the screen is very large.
[[nodiscard]] std::vector<Baseline> baselines(const Data& data, const learn::Split& rows, Monitor& monitor);

}  // namespace oncoloom::vnn
