# Writes the man page `page` from the --help output of the executable `clview`, so that the two cannot differ.
function(read_help result)
  execute_process(COMMAND ${clview} ${ARGN} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" help "${help}")
  set(${result} "${help}" PARENT_SCOPE)
endfunction()

function(add_section title help)
  string(REGEX REPLACE "\nCommands .*|\n(Positionals|Options):" "" help "${help}")
  string(REGEX REPLACE "\nUsage: ([^\n]*)" "\n.PP\n.B \\1" help "${help}")
  string(REGEX REPLACE "\n     +" "  " help "${help}")
  string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*)  +" "\n.TP\n.B \\1\n\\\\&" help "${help}")
  string(REGEX REPLACE "\n+" "\n" help "${help}")
  string(REPLACE "-" "\\-" help "${help}")
  file(APPEND ${page} "${title}\n${help}")
endfunction()

file(WRITE ${page} [[.TH CLVIEW 1
.SH NAME
clview \- OpenCL path tracer and kernel workbench
.SH SYNOPSIS
.B clview
[COMMAND] [OPTIONS] [FILE...]
]])
read_help(overview)
add_section(".SH DESCRIPTION" "${overview}")
file(APPEND ${page} ".SH COMMANDS\n")
string(REGEX MATCHALL "\n  clview [a-z]+" commands "${overview}")
list(TRANSFORM commands REPLACE ".* " "")
foreach(command ${commands})
  read_help(help ${command})
  add_section(".SS ${command}" "${help}")
endforeach()
file(APPEND ${page} [[.SH EXIT STATUS
0 when done, 1 after a failure, and 2 for bad usage.
.SH FILES
.TP
.I $XDG_CACHE_HOME/clview
Compiled programs, which are always safe to delete.
.TP
.I $XDG_CONFIG_HOME/clview
Preferences and recent files.
.SH SEE ALSO
The manual in
.I share/doc/clview
under the installation's prefix.
]])
