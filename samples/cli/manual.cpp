// The manual page and the shells' completions, made from the verbs themselves so that they cannot fall behind.
#include <fmt/format.h>

#include <algorithm>

#include "samples/cli/console.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {

using Parameter = Outline::Parameter;

std::string replaced(std::string text, std::initializer_list<std::pair<std::string_view, std::string_view>> changes) {
  for (const auto& [from, to] : changes) {
    for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
      text.replace(at, from.size(), to);
  }
  return text;
}

/// `command` and every verb below it, each before its own verbs.
std::vector<const Outline*> flattened(const Outline& command) {
  std::vector<const Outline*> all{&command};
  for (const Outline& verb : command.verbs) std::ranges::copy(flattened(verb), std::back_inserter(all));
  return all;
}

/// The words that an option takes, apart by spaces, if it takes only those.
std::string choices_of(const Parameter& option) {
  const bool is_choice = !option.value.empty() && option.value.front() >= 'a';
  return is_choice ? replaced(option.value, {{"|", " "}}) : "";
}

std::string roff(const std::string& text) {
  return "\\&" + replaced(text, {{"\\", "\\e"}, {"-", "\\-"}, {"\n", "\n\\&"}, {"~", "\\(ti"}, {"`", "\\(ga"}});
}

std::string roff_parameters(const Outline& command, bool shared) {
  std::string text;
  for (const Parameter& parameter : command.parameters) {
    if (parameter.is_shared != shared) continue;
    text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(parameter.name), roff(parameter.value),
                        roff(parameter.help));
  }
  return command.footer.empty() || shared ? text : text + ".PP\n.nf\n" + roff(command.footer) + "\n.fi\n";
}

std::string manual_page(const Outline& program) {
  std::string page =
      fmt::format(R"(.TH L1FACE 1 "" "l1face {}"
.SH NAME
l1face \- says who is in a video, and when
.SH SYNOPSIS
\fBl1face\fR \fIVERB\fR [\fIARGUMENT\fR...] [\fIOPTION\fR...]
.SH DESCRIPTION
Recognises faces on the CPU of this machine. Results go to standard output, and progress and warnings to standard error.
A match is a lead, not proof, and a photograph passes for the face. Enrol only people who agree to it.
{}.SH OPTIONS OF EVERY VERB
{}.SH VERBS
)",
                  L1FACE_VERSION, roff_parameters(program, false), roff_parameters(program.verbs.front(), true));
  for (const Outline* verb : flattened(program)) {
    if (verb != &program)
      page += fmt::format(".SS {}\n{}.\n{}", verb->words, roff(verb->summary), roff_parameters(*verb, false));
  }
  return page + R"(.SH EXIT STATUS
0 when done, 1 after a failure for some or all inputs, and 2 for wrong usage.
.SH ENVIRONMENT
\fBL1FACE_PACK\fR and \fBL1FACE_MODELS\fR stand in for \fB\-\-pack\fR and \fB\-\-models\fR.
\fBL1FACE_ISA\fR forces an instruction set. \fBHF_HUB_OFFLINE\fR=1 forbids downloads.
.SH SEE ALSO
The guide and the other pages in \fIshare/doc/l1face/docs\fR, under the same prefix as the program.
)";
}

std::string bash_completion(const Outline& program) {
  std::string cases;
  for (const Outline* command : flattened(program)) {
    std::string verbs, options, values;
    for (const Outline& verb : command->verbs) verbs += verb.name + " ";
    for (const Parameter& option : command->parameters) {
      if (!option.is_option()) continue;
      options += option.name + " ";
      if (!option.value.empty()) values += fmt::format("[{}]='{}' ", option.name, choices_of(option));
    }
    cases +=
        fmt::format("      '{}') verbs='{}' options='{}' values=({}) ;;\n", command->words, verbs, options, values);
  }
  return R"(_l1face() {
  local command=l1face verbs options words at=1
  local -A values
  while :; do
    case $command in
)" + cases +
         R"(    esac
    ((at < COMP_CWORD)) && [[ -n $verbs && " $verbs" == *" ${COMP_WORDS[at]} "* ]] || break
    command+=" ${COMP_WORDS[at++]}"
  done
  if [[ $3 == --* && ${values[$3]+takes one} ]]; then words=${values[$3]}
  elif [[ $2 == -* ]]; then words=$options
  else words=$verbs
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}
complete -o default -F _l1face l1face
)";
}

std::string fish_completion(const Outline& program) {
  const auto quoted = [](const std::string& text) {
    return "'" + replaced(text, {{"\\", "\\\\"}, {"'", "\\'"}}) + "'";
  };
  std::string script = R"(function __l1face_within
    string match -q -- "$argv *" (string join -- ' ' l1face (commandline -opc)[2..] '')
end
function __l1face_at
    test "$argv" = (string join -- ' ' l1face (commandline -opc)[2..])
end
)";
  for (const Outline* command : flattened(program)) {
    const std::string start =
        fmt::format("complete -c l1face -n '__l1face_{} {}'", command->verbs.empty() ? "within" : "at", command->words);
    for (const Outline& verb : command->verbs)
      script += fmt::format("{} -f -a {} -d {}\n", start, verb.name, quoted(verb.summary));
    for (const Parameter& option : command->parameters) {
      if (!option.is_option()) continue;
      const std::string choices = choices_of(option);
      const std::string value = !choices.empty() ? " -x -a " + quoted(choices) : option.value.empty() ? "" : " -r";
      script += fmt::format("{} -l {}{} -d {}\n", start, option.name.substr(2), value, quoted(option.help));
    }
  }
  return script;
}

}  // namespace

void add_manual(Command& program) {
  Command& manual = program.verb("manual", "Print the manual page, or a shell's completions");
  const auto add = [&](const char* name, const char* summary, std::string (*make)(const Outline&)) {
    manual.verb(name, summary).on_run([&program, make](Context& /*context*/) {
      print(make(program.outline()));
      return Exit::done;
    });
  };
  add("man", "Print the manual page", manual_page);
  add("bash", "Print completions for bash", bash_completion);
  add("fish", "Print completions for fish", fish_completion);
  manual.footer("Packages install these. After pip, for example:\n  source <(l1face manual bash)");
}

}  // namespace l1face::cli
