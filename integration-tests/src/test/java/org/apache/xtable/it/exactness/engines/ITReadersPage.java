package org.apache.xtable.it.exactness.engines;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.Format;
import org.junit.jupiter.api.Test;

/** Generates the tables of docs/readers.md from the declared outcomes. */
class ITReadersPage {
  private static final String START = "<!-- generated readers -->\n";
  private static final String END = "<!-- end -->";

  private final List<Declaration> declared = Declaration.all();

  @Test
  void thePageMatchesTheDeclarations() throws IOException {
    String page = Files.readString(Build.root().resolve("docs/readers.md")).replace("\r\n", "\n");
    String expected =
        page.substring(0, page.indexOf(START))
            + START
            + summary()
            + "\n"
            + exceptions()
            + page.substring(page.indexOf(END));
    Files.writeString(Build.root().resolve("integration-tests/target/readers.md"), expected);
    assertThat(page)
        .as("To update: cp integration-tests/target/readers.md docs/")
        .isEqualTo(expected);
  }

  @Test
  void eachDeclarationIsOfATableThatIsRead() {
    for (Declaration row : declared) {
      assertThat(row.note()).as("the note of %s", row).endsWith(".");
      assertThat(row.shapes())
          .as("the tables of %s", row)
          .allMatch(shape -> row.sources().stream().anyMatch(source -> isWritten(shape, source)));
      assertThat(row.sources())
          .as("the sources of %s", row)
          .allMatch(source -> row.shapes().stream().anyMatch(shape -> isWritten(shape, source)));
    }
  }

  private static boolean isWritten(String name, Format source) {
    return Stream.of(Shape.values())
            .anyMatch(shape -> shape.id().equals(name) && shape.isWrittenIn(source))
        || Stream.of(Writer.values())
            .anyMatch(writer -> name.startsWith(writer.shape("")) && writer.format() == source);
  }

  private String summary() {
    return "| Reader | Format | Mirrors read exactly | Fails on | Wrong in silence on | Native tables read exactly |\n|---|---|---|---|---|---|\n"
        + Stream.of(Reader.values()).map(this::summary).collect(joining());
  }

  private String summary(Reader reader) {
    List<String> mirrors = outcomes(reader, source -> source != reader.format());
    long wrong = mirrors.stream().filter(outcome -> outcome.contains("wrong")).count();
    long notExact = mirrors.stream().filter(outcome -> !outcome.equals(Declaration.EXACT)).count();
    return row(
        reader.title(),
        name(reader.format()),
        exactShare(mirrors),
        String.valueOf(notExact - wrong),
        String.valueOf(wrong),
        exactShare(outcomes(reader, source -> source == reader.format())));
  }

  private List<String> outcomes(Reader reader, Predicate<Format> sources) {
    return Stream.of(Shape.values())
        .flatMap(
            shape ->
                Stream.of(Format.values())
                    .filter(sources.and(shape::isWrittenIn))
                    .map(source -> Declaration.find(declared, reader, shape.id(), source)))
        .map(row -> row.map(Declaration::outcome).orElse(Declaration.EXACT))
        .toList();
  }

  private static String exactShare(List<String> outcomes) {
    return outcomes.stream().filter(Declaration.EXACT::equals).count() + " of " + outcomes.size();
  }

  private String exceptions() {
    StringBuilder table =
        new StringBuilder(
            "| Reader | Table | Source | Outcome | Cause | Notes |\n|---|---|---|---|---|---|\n");
    for (Declaration row : declared) {
      Format format = row.reader().format();
      List<String> sources =
          row.sources().stream()
              .filter(source -> source != format)
              .map(ITReadersPage::name)
              .toList();
      if (!sources.isEmpty()) {
        table.append(
            row(
                row.reader().title() + ", " + name(format),
                "`" + String.join("`, `", row.shapes()) + "`",
                String.join(", ", sources),
                row.outcome()
                    .replace("fails ", "Fails: ")
                    .replace("wrong ", "**Wrong**: ")
                    .replace(",", ", "),
                cause(row),
                row.note()));
      }
    }
    return table.toString();
  }

  private static String cause(Declaration row) {
    if (row.cause().equals(Declaration.MIRROR)) {
      return "The mirror";
    }
    return Stream.concat(
            row.limit().map(code -> "[`" + code + "`](holds.md#reader-limits)").stream(),
            row.nativeShape("").map(shape -> "Native tables too").stream())
        .collect(joining(". "));
  }

  private static String name(Format format) {
    return StringUtils.capitalize(format.id());
  }

  private static String row(String... cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }
}
