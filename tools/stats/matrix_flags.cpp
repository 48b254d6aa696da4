#include "commands.hpp"
#include "oncoloom/cohort/matrix.hpp"
#include "oncoloom/io/detect.hpp"

namespace oncoloom::cohort {

FeatureTable read_features(const cli::Context& context, const std::string& flag, const io::Hints& hints) {
  return io::is_maf(context.input(flag)) ? FeatureTable(context.read_binary(flag))
                                         : FeatureTable(context.read_table<double>(flag, hints));
}

void MatrixFlags::add_to(cli::Command& command, const std::string& help) {
  command.input("--matrix", help).required();
  command.takes_matrices();
  command.option("--features", features, "A,B", "Test only these");
  command.input("--feature-list", "Or these: a list, or a table with a feature column");
}

FeatureTable MatrixFlags::read(const cli::Context& context, const Names& samples,
                               FeatureTable* unlisted) const {
  constexpr std::size_t most_unlisted = 2000;  // enough for a rate to within two points
  Names wanted = context.read_names_if_given("--feature-list", io::Listing::features);
  wanted.append_range(features);
  wanted = distinct(std::move(wanted));
  FeatureTable table = read_features(context, "--matrix", {.samples = samples, .features = wanted});
  if (wanted.empty()) return table;
  if (unlisted != nullptr && context.has("--feature-list") && context.keeps()) {
    *unlisted = unlisted_features(table, wanted, most_unlisted);
  }
  return table.select(find_features(table, wanted, context.monitor()));
}

}  // namespace oncoloom::cohort
