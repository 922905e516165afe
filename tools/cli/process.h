#pragma once

namespace wac::cli {

// Makes a closed or broken standard stream an error of its writes alone, and makes a signal that
// ends the program remove its unfinished files.
void guard_process();

}  // namespace wac::cli
