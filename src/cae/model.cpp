#include "cae/model.hpp"

#include <algorithm>
#include <cmath>

namespace oncoloom::cae {

Archive Model::stored() const {
  Archive archive;
  archive.lists["features"] = features;
  archive.lists["panel"] = pick(features, panel);
  archive.arrays["lows"] = as_row(scaling.lows);
  archive.arrays["spans"] = as_row(scaling.spans);
  archive.arrays["means"] = as_row(scaling.means);
  archive.arrays["coefficients"] = coefficients;
  return archive;
}

Model Model::load(const Archive& archive) {
  const Names& features = archive.list("features");
  if (distinct(features).size() != features.size()) archive.reject("features");
  const Indices panel = NameIndex(features).find(archive.list("panel"));
  if (panel.empty() || std::ranges::count(panel, absent) > 0 ||
      distinct(archive.list("panel")).size() != panel.size())
    archive.reject("panel");
  const auto finite = [&](const std::string& name, std::size_t rows) -> const Matrix<float>& {
    const Matrix<float>& values = archive.array<float>(name, rows, features.size());
    if (!std::ranges::all_of(values.flat(), [](float value) { return std::isfinite(value); }))
      archive.reject(name);
    return values;
  };
  const auto row = [&](const std::string& name) {
    const auto values = finite(name, 1).flat();
    return std::vector<float>(values.begin(), values.end());
  };
  return {features, panel, {row("lows"), row("spans"), row("means")}, finite("coefficients", panel.size())};
}

}  // namespace oncoloom::cae
