package org.apache.xtable.it.exactness.engines;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.Format;

/** A row of {@code declared-outcomes.txt}, whose head explains the columns. */
record Declaration(
    Reader reader,
    List<String> shapes,
    List<Format> sources,
    String outcome,
    String cause,
    String error,
    String note) {
  static final String EXACT = "exact";

  /** The cause of an outcome that the reader also has on a table of its own format's writer. */
  static final String NATIVE = "native";

  /** The cause of a failure that no native table shows, and that no reader limit announces. */
  static final String MIRROR = "mirror";

  static final String FILE = "integration-tests/src/test/resources/declared-outcomes.txt";

  static List<Declaration> all() {
    return TableFiles.text(Build.root().resolve(FILE))
        .lines()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .map(Declaration::parse)
        .toList();
  }

  static Optional<Declaration> find(
      List<Declaration> all, Reader reader, String shape, Format source) {
    return all.stream()
        .filter(
            row ->
                row.reader == reader && row.shapes.contains(shape) && row.sources.contains(source))
        .reduce(
            (first, second) -> {
              throw new IllegalStateException("Declared twice: " + second);
            });
  }

  private static Declaration parse(String line) {
    List<String> cells = Stream.of(line.split("\\|", -1)).map(String::strip).toList();
    if (cells.size() != 7) {
      throw new IllegalStateException("A row of " + FILE + " needs seven columns: " + line);
    }
    return new Declaration(
        Reader.of(cells.get(0)),
        List.of(cells.get(1).split(",", -1)),
        Stream.of(cells.get(2).split(",", -1))
            .map(name -> Format.valueOf(name.toUpperCase(Locale.ROOT)))
            .toList(),
        cells.get(3),
        cells.get(4),
        cells.get(5),
        cells.get(6));
  }

  /** For a native cause, the shape whose native table has the outcome that this one has. */
  Optional<String> nativeShape(String shape) {
    String[] words = cause.replaceFirst("^[A-Z0-9_]+, ", "").split(" ", 2);
    return words[0].equals(NATIVE)
        ? Optional.of(words.length == 1 ? shape : words[1])
        : Optional.empty();
  }

  /** The code of the reader limit that a mirror's sync has to report. */
  Optional<String> limit() {
    return Optional.of(cause.split(",", 2)[0]).filter(word -> word.matches("[A-Z0-9_]+"));
  }

  boolean expects(String message) {
    return !error.isEmpty() && Stream.of(error.split(" OR ", -1)).anyMatch(message::contains);
  }

  boolean isSilent() {
    return outcome.contains("wrong");
  }
}
