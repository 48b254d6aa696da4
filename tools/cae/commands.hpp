#pragma once

#include <string>
#include <vector>

#include "oncoloom/cae/evaluate.hpp"
#include "oncoloom/cli/tool.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::cae {

void add_select(cli::Tool& tool);
void add_evaluate(cli::Tool& tool);
void add_compare(cli::Tool& tool);
void add_tune(cli::Tool& tool);
void add_overlap(cli::Tool& tool);
void add_reconstruct(cli::Tool& tool);
void add_simulate(cli::Tool& tool);

/// The variables of the flags that several commands share.
struct Shared {
  Options options;
  Holdout holdout;
  std::string column;
  std::size_t embedded = 5000;

  /// --matrix, --labels and --column. Returns the flag of the labels.
  cli::Flag& add_cohort(cli::Command& command, const std::string& labels_help);
  void add_k(cli::Command& command);
  /// Those of a network that `tune` does not search.
  void add_network(cli::Command& command);
  /// All of a selection, but -k.
  void add_selection(cli::Command& command);
  void add_holdout(cli::Command& command);
  void add_tsne(cli::Command& command);
  void use_paper();

  /// `features` are names that the matrix may have, which help to tell which way round it is.
  [[nodiscard]] Cohort read_cohort(const cli::Context& context, const Names& features = {}) const;
};

/// Binds a flag that takes A,B,C.
template <class T>
cli::Flag& add_numbers(cli::Command& command, const std::string& flag, std::vector<T>& values,
                       cli::Range range, const std::string& help) {
  const auto set = [&values, range](const std::string& text) {
    values.clear();
    if (text == "auto") return;
    for (const std::string& word : cli::split_list(text)) cli::bind(values.emplace_back(), range).set(word);
  };
  const auto get = [&values] {
    Names words;
    for (const T value : values) words.push_back(cli::spell(static_cast<double>(value)));
    return words.empty() ? "auto" : cli::joined(words, ",");
  };
  return command.flags.emplace_back(
      cli::Flag{.name = flag, .help = help, .type = "A,B", .set = set, .get = get});
}

/// The error on the held-out samples, or on the training ones if there are none.
[[nodiscard]] double error_of(const Score& score);

/// Bars of the error and, if there are labels, of the accuracy, with the first score in colour.
void draw_scores(cli::Context& context, const std::vector<Score>& scores);

/// Embeds the samples by t-SNE, adds rows of `prefix`, sample, label, x and y to `out`, and draws them.
void keep_embedding(cli::Context& context, io::TsvWriter& out, const Names& prefix, const Cohort& cohort,
                    const Indices& features, std::size_t most, const std::string& figure,
                    const std::string& caption);

}  // namespace oncoloom::cae
