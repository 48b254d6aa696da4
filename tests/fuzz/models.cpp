#include <array>
#include <filesystem>
#include <limits>

#include "fuzz/targets.hpp"
#include "oncoloom/cae/reconstruct.hpp"
#include "oncoloom/io/safetensors.hpp"
#include "oncoloom/io/tables.hpp"
#include "oncoloom/loa/score.hpp"
#include "oncoloom/rinn/graph.hpp"
#include "oncoloom/rinn/model.hpp"
#include "oncoloom/rinn/predict.hpp"
#include "oncoloom/rinn/signatures.hpp"
#include "oncoloom/vnn/explain.hpp"
#include "oncoloom/vnn/survivors.hpp"

namespace oncoloom::test {
namespace {

/// Four bytes: which entry, what to do to it, and two arguments.
struct Edit {
  std::size_t entry;
  std::size_t kind;
  std::size_t place;
  std::size_t value;
};

template <class T>
void change(Matrix<T>& array, const Edit& edit) {
  using Limits = std::numeric_limits<T>;
  const std::array extremes{Limits::max(), Limits::lowest(), Limits::quiet_NaN(), Limits::infinity()};
  if (edit.kind == 1 || edit.kind == 2) {
    Matrix<T> resized(edit.kind == 1 ? edit.value : array.rows(), edit.kind == 2 ? edit.value : array.cols());
    std::copy_n(array.data(), std::min(array.size(), resized.size()), resized.data());
    array = std::move(resized);
  } else if (array.size() > 0) {
    array.flat()[edit.place % array.size()] =
        edit.kind == 3 ? extremes[edit.value % extremes.size()] : static_cast<T>(edit.value);
  }
}

void change(Archive::Array& array, const Edit& edit) {
  std::visit([&](auto& values) { change(values, edit); }, array);
}

void change(std::string& text, const Edit& edit) {
  const std::array odd{"", "-1", "nan", "1e300", "4000000000", "0.5", "x"};
  text = edit.kind % 2 == 0 ? std::to_string(edit.value) : odd[edit.value % odd.size()];
}

void change(Names& list, const Edit& edit) {
  if (edit.kind == 1 || list.empty()) {
    list.resize(edit.value, "x");
  } else if (edit.kind == 2) {
    list[edit.place % list.size()] = list[edit.value % list.size()];
  } else {
    change(list[edit.place % list.size()], edit);
  }
}

Archive edited(Archive model, std::string_view bytes) {
  for (; bytes.size() >= 4; bytes.remove_prefix(4)) {
    const auto byte = [&](std::size_t i) { return std::size_t{static_cast<unsigned char>(bytes[i])}; };
    Edit edit{byte(0) % (model.arrays.size() + model.texts.size() + model.lists.size() + 1), byte(1) % 5,
              byte(2), byte(3)};
    const auto apply_to = [&](auto& entries) {
      if (edit.entry < entries.size()) {
        const auto entry = std::next(entries.begin(), static_cast<std::ptrdiff_t>(edit.entry));
        if (edit.kind == 0) {
          entries.erase(entry);
        } else {
          change(entry->second, edit);
        }
        return true;
      }
      edit.entry -= entries.size();
      return false;
    };
    std::ignore = apply_to(model.arrays) || apply_to(model.texts) || apply_to(model.lists);
  }
  return model;
}

void use_rinn(const Archive& model, const std::string& folder, Monitor& monitor) {
  rinn::Predictor predictor(model, io::read_binary_table(io::Source(folder + "sga.tsv"), {}, monitor),
                            nullptr, monitor);
  std::ignore = predictor.probabilities(all_indices(predictor.labels().samples.size()));
  const rinn::Ensemble ensemble({model}, {}, monitor);
  std::ignore = rinn::compare_signatures(ensemble, 1, Random(1), monitor);
  const rinn::GraphOptions weights{.reading = rinn::Reading::weights};
  std::ignore = rinn::find_support(rinn::read_graph(ensemble, weights, monitor), ensemble, weights);
  if (model.count("format_version") > 1) std::ignore = rinn::read_graph(ensemble, {}, monitor);
}

void use_vnn(const Archive& archive, const std::string& folder, Monitor& monitor) {
  const vnn::Model model(archive);
  std::ignore = vnn::Stability::load(archive);
  std::ignore = vnn::GeneGroups::load(archive);
  const BinaryTable genotypes = io::read_binary_table(io::Source(folder + "genotypes.tsv"), {}, monitor);
  const BinaryTable drugs = io::read_binary_table(io::Source(folder + "fingerprints.tsv"), {}, monitor);
  const vnn::Data data =
      vnn::match(model, genotypes, &drugs, Pairs::all(distinct(genotypes.samples), distinct(drugs.samples)),
                 {}, monitor);
  std::ignore = model.predict(data);
  std::ignore = vnn::rlipp(model, data, 30, monitor);
}

void use_cae(const Archive& model, const std::string& folder, Monitor& monitor) {
  std::ignore = cae::reconstruct(model, io::read_table<float>(io::Source(folder + "matrix.tsv"), {}, monitor),
                                 true, monitor);
}

void use_loa(const Archive& archive, const std::string& folder, Monitor& monitor) {
  const loa::Model model(archive);
  const io::Genotypes genotypes({io::Source(folder + "cohort.bed")}, {.spans = model.spans()}, monitor);
  run::Scheduler scheduler({}, monitor);
  std::ignore = loa::score(model, {genotypes}, {}, loa::Matching::position, true, scheduler);
}

}  // namespace

Targets model_targets() {
  Targets targets;
  for (int format = 1; format <= io::format_version; ++format) {
    for (const auto& [tool, use] :
         {std::pair{"rinn", &use_rinn}, {"vnn", &use_vnn}, {"cae", &use_cae}, {"loa", &use_loa}}) {
      const std::string folder =
          ONCOLOOM_SOURCE "/tests/fixtures/format-" + std::to_string(format) + "/" + tool + "/";
      if (!std::filesystem::exists(folder + "run/model.safetensors")) continue;
      const Archive model = io::read_archive(io::Source(folder + "run/model.safetensors"),
                                             std::string("oncoloom-") + tool + " model");
      targets[tool + std::to_string(format)] = [folder, model, use = use](std::string_view bytes) {
        Monitor silent;
        use(edited(model, bytes), folder, silent);
      };
    }
  }
  return targets;
}

}  // namespace oncoloom::test
