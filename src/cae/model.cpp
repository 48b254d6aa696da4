#include "cae/model.hpp"

#include <algorithm>

#include "oncoloom/core/weights.hpp"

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
  require_finite_weights(archive);
  const auto row = [&](const std::string& name) {
    const auto values = archive.array<float>(name, 1, features.size()).flat();
    return std::vector<float>(values.begin(), values.end());
  };
  return {features,
          panel,
          {row("lows"), row("spans"), row("means")},
          archive.array<float>("coefficients", panel.size(), features.size())};
}

}  // namespace oncoloom::cae
