package dev.cairn.definitions;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A {@code ref()}, or with a source a {@code source()}. A part that is not given is empty. */
record DbtCall(String source, String ofPackage, String name, String version) {
  private static final Pattern CALL =
      Pattern.compile("(?s)(?:\\{\\{-?\\s*+)?(ref|source)\\s*+\\((.*)\\)(?:\\s*+-?}})?");
  private static final Pattern ARGUMENT =
      Pattern.compile(
          "\\G\\s*+((?:v|version)\\s*+=\\s*+)?(?:['\"]([^'\"{}]++)['\"]|([\\d.]++))\\s*+(?:,\\s*+|\\z)");

  static DbtCall ref(String name, String version) {
    return new DbtCall("", "", name, version);
  }

  static DbtCall source(String source, String table) {
    return new DbtCall(source, "", table, "");
  }

  /** Reads a call whose arguments are all constants. */
  static Optional<DbtCall> parse(String text) {
    Matcher call = CALL.matcher(text);
    if (!call.matches()) {
      return Optional.empty();
    }
    List<String> names = new ArrayList<>();
    String version = "";
    int read = 0;
    for (Matcher argument = ARGUMENT.matcher(call.group(2));
        argument.find();
        read = argument.end()) {
      String value = argument.group(2) == null ? argument.group(3) : argument.group(2);
      if (argument.group(1) == null) {
        names.add(value);
      } else {
        version = value;
      }
    }
    if (read < call.group(2).length() || names.isEmpty() || names.size() > 2) {
      return Optional.empty();
    }
    String first = names.size() == 2 ? names.get(0) : "";
    String last = names.get(names.size() - 1);
    return call.group(1).equals("ref")
        ? Optional.of(new DbtCall("", first, last, version))
        : Optional.of(source(first, last)).filter(DbtCall::isSource);
  }

  boolean isSource() {
    return !source.isEmpty();
  }

  DbtCall inAnyPackage() {
    return new DbtCall(source, "", name, version);
  }

  DbtCall inLowerCase() {
    return new DbtCall(
        source.toLowerCase(Locale.ROOT),
        ofPackage.toLowerCase(Locale.ROOT),
        name.toLowerCase(Locale.ROOT),
        version.toLowerCase(Locale.ROOT));
  }
}
