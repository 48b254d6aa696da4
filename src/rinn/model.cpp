#include "oncoloom/rinn/model.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/weights.hpp"

namespace oncoloom::rinn {
namespace {

// In the order of their enums.
constexpr std::array<std::string_view, 2> arch_names = {"rinn", "dnn"};
constexpr std::array<std::string_view, 6> activation_names = {"identity", "relu",     "leaky_relu",
                                                              "elu",      "softplus", "sigmoid"};

template <class Enum>
Enum named(const Archive& model, const std::string& key, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, model.text(key));
  if (found == names.end()) model.reject(key);
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

Description Description::load(const Archive& model) {
  Description description{{}, model.list("inputs"), model.list("outputs"), Covariates(model)};
  description.architecture = {
      .inputs = description.inputs.size(),
      .covariates = description.covariates.width(),
      .outputs = description.outputs.size(),
      .layers = model.count("layers"),
      .hidden = model.count("hidden"),
      .arch = named<Arch>(model, "arch", arch_names),
      .activation = named<compute::Activation>(model, "activation", activation_names)};
  if (description.architecture.layers == 0) model.reject("layers");
  if (description.architecture.hidden == 0) model.reject("hidden");
  return description;
}

void Description::store(Archive& model) const {
  model.lists["inputs"] = inputs;
  model.lists["outputs"] = outputs;
  covariates.store(model);
  model.set_number("layers", static_cast<double>(architecture.layers));
  model.set_number("hidden", static_cast<double>(architecture.hidden));
  model.texts["arch"] = arch_names[static_cast<std::size_t>(architecture.arch)];
  model.texts["activation"] = activation_names[static_cast<std::size_t>(architecture.activation)];
}

std::string Description::unit_name(std::size_t unit) const {
  return fmt::format("h{}.{}", unit / architecture.hidden + 1, unit % architecture.hidden + 1);
}

void Description::check_covariates(const Sheet* given) const {
  const Names needed = covariates.names();
  if (needed.empty() != (given == nullptr)) {
    throw UsageError(needed.empty()
                         ? "the model was trained without covariates"
                         : fmt::format("the model needs --covariates with {}", preview(needed, 12)));
  }
}

Matrix<double> Description::encode(const Sheet& sheet, const Indices& rows) const {
  Matrix<double> encoded = covariates.encode(sheet, rows);
  const auto wild =
      std::ranges::find_if(encoded.flat(), [](double value) { return !(std::abs(value) < 1e6); });
  if (wild == encoded.flat().end()) return encoded;
  const Index row = rows[static_cast<std::size_t>(wild - encoded.flat().begin()) / encoded.cols()];
  throw InputError(
      fmt::format("{}: a covariate of {} lies a million standard deviations from the mean of the "
                  "samples that train the network",
                  sheet.source, sheet.samples[row]),
      "check its unit, and write NA for a missing value");
}

void check_model(const Archive& model) {
  const Description description = Description::load(model);
  for (const std::string list : {"inputs", "outputs"}) {
    const Names& names = model.list(list);
    if (names.empty() || distinct(names).size() < names.size()) model.reject(list);
  }
  const Architecture& shape = description.architecture;
  for (std::size_t l = 2; l <= shape.layers; ++l) {
    std::ignore = model.array<float>("hidden." + std::to_string(l), shape.hidden, shape.hidden);
  }
  std::ignore = model.array<float>("output.weights", shape.hidden + shape.covariates, shape.outputs);
  std::ignore = model.array<float>("input.bits", shape.inputs,
                                   shape.hidden * (shape.arch == Arch::rinn ? shape.layers : 1));
  require_finite_weights(model);
}

float peak_of(std::span<const float> values) {
  // Without their signs, floats are ordered as their bits, and the compiler vectorises a maximum of those.
  std::int32_t peak = 0;
  for (const float value : values) peak = std::max(peak, std::bit_cast<std::int32_t>(std::abs(value)));
  return std::bit_cast<float>(peak);
}

std::unique_ptr<Network> load_network(const Archive& model) {
  auto network =
      std::make_unique<Network>(Description::load(model).architecture, network_batch, Network::Start{});
  network->parameters().load(model);
  return network;
}

}  // namespace oncoloom::rinn
