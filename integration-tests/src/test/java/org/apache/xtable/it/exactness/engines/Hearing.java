package org.apache.xtable.it.exactness.engines;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.junit.jupiter.api.Assumptions.abort;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.engines.Examination.Item;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.Workspace;

/** Asks one reader about some tables, and holds its answers against the declared outcomes. */
final class Hearing {
  /** What a reader did with one table, worded as it is declared, and the answers behind that. */
  private record Outcome(String words, List<String> errors, List<String> evidence) {}

  private final Reader reader;
  private final List<Specimen> tables;
  private final Map<String, JsonNode> answers;
  private final List<Declaration> declared;

  Hearing(Reader reader, List<Specimen> tables, List<String> answers, List<Declaration> declared) {
    this.reader = reader;
    this.tables = tables;
    this.answers =
        answers.stream()
            .map(TableFiles::json)
            .collect(toMap(line -> line.path("id").asText(), line -> line));
    this.declared = declared;
  }

  static void assertAsDeclared(Reader reader, List<Specimen> set) throws IOException {
    List<Specimen> tables =
        set.stream().filter(table -> table.places().containsKey(reader.format())).toList();
    Path folder = Workspace.newFolder(reader.id());
    Path questions = folder.resolve("questions.json");
    Path answers = folder.resolve("answers.jsonl");
    Protocol.JSON.writeValue(
        questions.toFile(), tables.stream().map(table -> table.copy(reader.format())).toList());
    run(
        reader.title(),
        Programs.with(reader.command(), questions.toString(), answers.toString()),
        folder);
    List<String> surprises =
        new Hearing(reader, tables, Files.readAllLines(answers), Declaration.all()).surprises();
    if (!surprises.isEmpty()) {
      throw new AssertionError(
          "%s differs from %s. Its answers are in %s.%n%s"
              .formatted(reader.id(), Declaration.FILE, folder, String.join("\n", surprises)));
    }
  }

  /** Runs an engine's program. One that cannot be installed skips the test. */
  static void run(String engine, List<String> command, Path folder) {
    try (ForkedJvm program = ForkedJvm.start(command, Map.of(), folder)) {
      if (program.awaitExit() == Protocol.NOT_INSTALLED) {
        String message = engine + " could not be installed:\n" + program.output();
        System.err.println("NOT RUN: " + message);
        abort(message);
      }
      program.awaitSuccess();
    }
  }

  List<String> surprises() {
    List<String> surprises = new ArrayList<>();
    for (Specimen table : tables) {
      Outcome outcome = outcome(table);
      surprise(table, outcome)
          .ifPresent(
              why -> {
                surprises.add(
                    "%s | %s | %s | %s   <- %s %s"
                        .formatted(
                            reader.id(),
                            table.shape(),
                            table.source().id(),
                            outcome.words(),
                            why,
                            table.place(reader.format()).limits()));
                outcome.evidence().stream()
                    .limit(2)
                    .forEach(line -> surprises.add("    " + StringUtils.abbreviate(line, 600)));
              });
    }
    return surprises;
  }

  private Optional<String> surprise(Specimen table, Outcome outcome) {
    Optional<Declaration> found = Declaration.find(declared, reader, table.shape(), table.source());
    String expected = found.map(Declaration::outcome).orElse(Declaration.EXACT);
    if (!outcome.words().equals(expected)) {
      return Optional.of(
          "declared: "
              + expected
              + "; "
              + nativeOutcome(table.shape())
                  .map(words -> "native: " + words)
                  .orElse("no native table"));
    }
    return found.flatMap(row -> flaw(row, table, outcome));
  }

  private Optional<String> flaw(Declaration row, Specimen table, Outcome outcome) {
    Optional<String> nativeShape = row.nativeShape(table.shape());
    if (!outcome.errors().stream().allMatch(row::expects)) {
      return Optional.of("an error lacks the declared text '" + row.error() + "'");
    }
    boolean needsLimit = table.source() != reader.format() || nativeShape.isEmpty();
    if (needsLimit
        && !row.limit().map(table.place(reader.format()).limits()::contains).orElse(true)) {
      return Optional.of("the sync did not report " + row.cause());
    } else if (nativeShape.isPresent()) {
      return nativeOutcome(nativeShape.get()).equals(Optional.of(outcome.words()))
          ? Optional.empty()
          : Optional.of("no native table has this outcome");
    }
    return row.isSilent() && (reader.isJudge() || row.limit().isEmpty())
        ? Optional.of("a mirror is misread in silence, which no row may declare with this cause")
        : Optional.empty();
  }

  private Optional<String> nativeOutcome(String shape) {
    return tables.stream()
        .filter(other -> other.shape().equals(shape) && other.source() == reader.format())
        .findAny()
        .map(other -> outcome(other).words());
  }

  private Outcome outcome(Specimen table) {
    Map<String, Set<String>> kindsByFault = new TreeMap<>();
    List<String> errors = new ArrayList<>();
    List<String> evidence = new ArrayList<>();
    for (Item item : table.items()) {
      JsonNode answer = answers.get(item.question().id());
      if (answer == null) {
        throw new AssertionError(reader.id() + " did not answer " + item.question().id());
      }
      String fault;
      String found;
      if (answer.has("error")) {
        fault = "fails";
        found = answer.get("error").asText();
        errors.add(found);
      } else {
        List<String> rows = item.spell(answer.required("rows"));
        if (rows.equals(item.rows())) {
          continue;
        }
        fault = "wrong";
        found = "got " + rows + " for " + item.rows();
      }
      kindsByFault
          .computeIfAbsent(fault, first -> new LinkedHashSet<>())
          .add(item.question().kind());
      evidence.add(item.question().id() + ": " + found + " " + item.question().terms());
    }
    String words =
        kindsByFault.entrySet().stream()
            .map(fault -> fault.getKey() + " " + String.join(",", fault.getValue()))
            .collect(joining("; "));
    return new Outcome(words.isEmpty() ? Declaration.EXACT : words, errors, evidence);
  }
}
