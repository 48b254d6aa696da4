#include "commands.hpp"

int main(int argc, char** argv) {
  using namespace oncoloom;
  cli::Tool tool("oncoloom-prep", "From the files that people download to tables for analysis");
  cohort::add_matrix(tool);
  cohort::add_sga(tool);
  cohort::add_deg(tool);
  cohort::add_join(tool);
  return tool.main(argc, argv);
}
