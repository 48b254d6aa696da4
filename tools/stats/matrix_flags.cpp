#include "commands.hpp"
#include "oncoloom/cohort/matrix.hpp"

namespace oncoloom::cohort {

void MatrixFlags::add_to(cli::Command& command, const std::string& help) {
  command.input("--matrix", help).required();
  command.takes_matrices();
  command.option("--features", features, "A,B", "Test only these");
  command.input("--feature-list", "Or these: a list, or a table with a feature column");
}

Table<double> MatrixFlags::read(const cli::Context& context, const Names& samples,
                                Table<double>* unlisted) const {
  constexpr std::size_t most_unlisted = 2000;  // enough for a rate to within two points
  Names wanted = context.read_names_if_given("--feature-list", io::Listing::features);
  wanted.insert(wanted.end(), features.begin(), features.end());
  auto table = context.read_table<double>("--matrix", {.samples = samples, .features = wanted});
  if (unlisted != nullptr && context.has("--feature-list"))
    *unlisted = unlisted_features(table, distinct(wanted), most_unlisted);
  if (!wanted.empty()) keep_features(table, distinct(wanted), context.monitor());
  return table;
}

}  // namespace oncoloom::cohort
