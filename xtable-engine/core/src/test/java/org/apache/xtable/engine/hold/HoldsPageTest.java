package org.apache.xtable.engine.hold;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Generates the tables of docs/holds.md from every class whose name ends in "Holds". */
class HoldsPageTest {
  private static final Path SOURCES = Path.of("src/main/java");
  private static final Pattern GENERATED =
      Pattern.compile("(?s)(<!-- generated -->\n).*(<!-- end -->)");

  @Test
  void thePageMatchesTheDeclarations() throws Exception {
    StringBuilder tables = new StringBuilder();
    for (Path file : declaringFiles()) {
      String format = file.getFileName().toString().replace("Holds.java", "");
      tables.append("\n### %s\n\n".formatted(format.isEmpty() ? "Any format" : format));
      tables.append("| Code | The message says | Remedy | Notes |\n|---|---|---|---|\n");
      for (Field field : declarationsIn(file)) {
        HoldReason reason = (HoldReason) field.get(null);
        tables.append(
            "| `%s` | %s | %s | %s |\n"
                .formatted(
                    reason.code(),
                    reason.cause().replaceAll("\\{([^}]+)}", "*$1*"),
                    reason.remedy().advice(),
                    commentOn(field, Files.readString(file))));
      }
    }
    String page = Files.readString(Path.of("../../docs/holds.md")).replace("\r\n", "\n");
    assertThat(page).containsPattern(GENERATED);
    String expected =
        GENERATED.matcher(page).replaceFirst("$1" + Matcher.quoteReplacement(tables + "\n") + "$2");
    Files.writeString(Path.of("target/holds.md"), expected);

    assertThat(page)
        .as("To update: cp xtable-engine/core/target/holds.md docs/")
        .isEqualTo(expected);
  }

  @Test
  void eachCodeNamesOneReason() throws Exception {
    List<String> codes = new ArrayList<>();
    for (Path file : declaringFiles()) {
      for (Field field : declarationsIn(file)) {
        codes.add(((HoldReason) field.get(null)).code());
      }
    }

    assertThat(codes)
        .contains("HUDI_LOG_FILES")
        .doesNotHaveDuplicates()
        .allMatch(code -> code.matches("[A-Z]+(_[A-Z]+)*"));
  }

  @Test
  void aDetailStaysText() {
    assertThat(Holds.UNSUPPORTED_TYPE.held("{type} $1 \\", "uuid"))
        .hasMessageStartingWith("Column {type} $1 \\ has type uuid,");
  }

  private static List<Path> declaringFiles() throws IOException {
    try (Stream<Path> files = Files.walk(SOURCES)) {
      return files
          .filter(file -> file.toString().endsWith("Holds.java"))
          .sorted(
              Comparator.comparing(file -> file.getFileName().toString().replace("Holds.java", "")))
          .toList();
    }
  }

  private static List<Field> declarationsIn(Path file) throws ClassNotFoundException {
    String name = SOURCES.relativize(file).toString().replace(".java", "").replace('/', '.');
    return Stream.of(Class.forName(name).getFields())
        .filter(field -> field.getType() == HoldReason.class)
        .sorted(Comparator.comparing(Field::getName))
        .toList();
  }

  private static String commentOn(Field field, String source) {
    Matcher comment =
        Pattern.compile(
                "/\\*\\*((?:[^*]|\\*(?!/))*+)\\*/\\s+public static final HoldReason "
                    + field.getName()
                    + "\\b")
            .matcher(source);
    return comment.find() ? comment.group(1).replaceAll("\\s*\n\\s*\\*?\\s*", " ").strip() : "";
  }
}
