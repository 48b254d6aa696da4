#include "rinn/space.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "oncoloom/core/error.hpp"

namespace oncoloom::rinn {
namespace {

struct Part {
  const char* name;
  Axis Space::* axis;
  void (*set)(Setting&, double);
};

std::size_t whole(double value) { return std::llround(value); }

// The architecture comes first, as the default depths depend on it.
constexpr std::array<Part, 8> parts{{
    {"arch", &Space::arch, [](Setting& s, double v) { s.arch = static_cast<Arch>(whole(v)); }},
    {"activation", &Space::activation,
     [](Setting& s, double v) { s.activation = static_cast<compute::Activation>(whole(v)); }},
    {"layers", &Space::layers, [](Setting& s, double v) { s.layers = whole(v); }},
    {"hidden", &Space::hidden, [](Setting& s, double v) { s.hidden = whole(v); }},
    {"epochs", &Space::epochs, [](Setting& s, double v) { s.epochs = whole(v); }},
    {"batch", &Space::batch, [](Setting& s, double v) { s.batch = whole(v); }},
    {"lr", &Space::lr, [](Setting& s, double v) { s.lr = v; }},
    {"l1", &Space::l1, [](Setting& s, double v) { s.l1 = v; }},
}};

/// So that the table's figures, typed as flags, give the same setting.
double to_three_digits(double value) { return std::stod(fmt::format("{:.3g}", value)); }

double draw(const Axis& axis, Random random) {
  if (!axis.is_range) return axis.values[random.below(axis.values.size())];
  const auto [low, high] = std::minmax(axis.values[0], axis.values[1]);
  return std::clamp(to_three_digits(std::exp(random.uniform(std::log(low), std::log(high)))), low, high);
}

Setting draw_setting(Setting setting, Space space, double usual_l1, const Random& random) {
  if (space.l1.values.empty()) space.l1 = {{usual_l1 / 2, usual_l1 * 4}, true};
  for (const Part& part : parts) {
    Axis& axis = space.*part.axis;
    if (axis.values.empty()) {
      axis.values = setting.arch == Arch::rinn ? std::vector<double>{2, 3, 4, 5, 6, 7, 8}
                                               : std::vector<double>{1, 2, 3, 4};
    }
    part.set(setting, draw(axis, random.derive(part.name)));
  }
  return setting;
}

std::vector<Setting> whole_grid(Setting base, const Space& space, double usual_l1) {
  constexpr std::size_t most = 1000000;
  base.l1 = base.l1.value_or(to_three_digits(usual_l1));
  std::vector<Setting> settings{base};
  for (const Part& part : parts) {
    const Axis& axis = space.*part.axis;
    if (axis.is_default || axis.values.empty()) continue;
    if (axis.is_range) {
      throw UsageError(fmt::format("--{}: a grid needs values, not a range", part.name),
                       "list them with commas");
    }
    if (settings.size() * axis.values.size() > most) {
      throw UsageError(fmt::format("the grid has over {} settings", most));
    }
    for (Setting setting : std::exchange(settings, {})) {
      for (const double value : axis.values) {
        part.set(setting, value);
        settings.push_back(setting);
      }
    }
  }
  return settings;
}

}  // namespace

SearchOptions SearchOptions::paper() {
  SearchOptions options{.base = Setting::paper(), .bracket = 1};
  Space& space = options.space;
  space.activation.values.push_back(static_cast<double>(compute::Activation::sigmoid));
  space.hidden.values = {40, 400};
  space.epochs.values = {100, 800};
  space.batch.values = {30, 200};
  space.lr.values = {1e-4, 3e-3};
  space.l1 = {{1e-6, 1e-4}, true, true};
  return options;
}

std::vector<Setting> draw_settings(const SearchOptions& options, double usual_l1, Random random) {
  if (options.grid) {
    const std::vector<Setting> grid = whole_grid(options.base, options.space, usual_l1);
    Indices order = random.permutation(grid.size());
    order.resize(std::min(grid.size(), options.trials.value_or(grid.size())));
    return pick(grid, order);
  }
  std::vector<Setting> settings;
  while (settings.size() < options.trials.value_or(64)) {
    settings.push_back(
        draw_setting(options.base, options.space, usual_l1, random.derive(std::to_string(settings.size()))));
  }
  return settings;
}

}  // namespace oncoloom::rinn
