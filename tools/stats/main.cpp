#include "commands.hpp"

int main(int argc, char** argv) {
  using namespace oncoloom;
  cli::Tool tool("oncoloom-stats", "Survival, enrichment and other tests over whole tables");
  cohort::add_survival(tool);
  cohort::add_enrich(tool);
  cohort::add_cooccur(tool);
  cohort::add_compare(tool);
  cohort::add_correlate(tool);
  return tool.main(argc, argv);
}
