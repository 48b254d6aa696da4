#include "oncoloom/rinn/model.hpp"

#include <fmt/format.h>

#include <array>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/learn/regression.hpp"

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

std::unique_ptr<Network> load_network(const Archive& model) {
  constexpr std::size_t batch = 128;
  auto network = std::make_unique<Network>(Description::load(model).architecture, batch, Network::Start{});
  network->parameters().load(model);
  return network;
}

Table<float> predict(const Archive& model, const BinaryTable& sga, const Sheet* covariates,
                     Monitor& monitor) {
  const Description description = Description::load(model);
  description.check_covariates(covariates);
  std::vector<const Labels*> tables{&sga};
  if (covariates != nullptr) tables.push_back(covariates);
  const Join join = join_samples(tables, monitor);

  Data data{.sga = compute::SparseRows(sga.aligned(join.rows[0], description.inputs))};
  if (covariates != nullptr) {
    data.covariates = compute::Tensor(description.covariates.encode(*covariates, join.rows[1]).cast<float>());
  }
  Table<float> table{{.samples = join.samples, .features = description.outputs}};
  table.values = load_network(model)->logits(data, all_indices(join.samples.size()));
  for (float& value : table.values.flat()) value = static_cast<float>(learn::sigmoid(value));
  return table;
}

}  // namespace oncoloom::rinn
