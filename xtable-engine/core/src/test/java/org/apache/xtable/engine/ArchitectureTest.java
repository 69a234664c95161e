package org.apache.xtable.engine;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Enforces the table of packages in docs/architecture.md, and the rules around it. */
class ArchitectureTest {
  private static final String ENGINE = "org.apache.xtable.engine";
  private static final int MAX_CLASSES = 21;
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages(ENGINE);

  @Test
  void aPackageUsesOnlyThoseInTheRowsBelowItsOwn() throws IOException {
    List<Pattern> rows = rowsOfTheManual();
    Set<String> upwards = new TreeSet<>();
    for (JavaClass user : CLASSES) {
      int row = rowOf(user, rows);
      for (Dependency use : user.getDirectDependenciesFromSelf()) {
        JavaClass used = use.getTargetClass().getBaseComponentType();
        if (used.getName().startsWith(ENGINE)
            && !used.getPackageName().equals(user.getPackageName())
            && rowOf(used, rows) <= row) {
          upwards.add(user.getName() + " -> " + used.getName());
        }
      }
    }

    assertThat(upwards).isEmpty();
  }

  @Test
  void theManualNamesNoPackageThatIsGone() throws IOException {
    assertThat(rowsOfTheManual())
        .allSatisfy(
            row ->
                assertThat(List.of(row.pattern().split("\\|", -1)))
                    .allMatch(
                        name ->
                            CLASSES.stream()
                                .anyMatch(type -> type.getPackageName().matches(name))));
  }

  @Test
  void eachPackageIsSmallAndSaysItsJob() throws IOException {
    for (String module : List.of("../api", ".")) {
      try (Stream<Path> files = Files.walk(Path.of(module, "src/main/java"))) {
        assertThat(files.filter(Files::isRegularFile).collect(groupingBy(Path::getParent)))
            .isNotEmpty()
            .allSatisfy(
                (folder, inIt) -> {
                  assertThat(inIt)
                      .as("the files of %s", folder)
                      .hasSizeLessThanOrEqualTo(MAX_CLASSES + 1);
                  // A library's package has one class of ours, and is not ours to describe.
                  if (!folder.endsWith("org/apache/iceberg")
                      && !folder.endsWith("org/apache/parquet/format/converter")) {
                    assertThat(inIt).contains(folder.resolve("package-info.java"));
                  }
                });
      }
    }
  }

  @Test
  void theApiNeedsOnlyTheJdk() {
    classes()
        .that()
        .resideInAPackage(ENGINE + ".api..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            ENGINE + ".api..", "java..", "org.jspecify..", "com.google.auto.value..", "")
        .check(CLASSES);
  }

  @Test
  void theModelKnowsNoLibraryOfAFormatOrAStore() {
    classes()
        .that()
        .resideInAPackage(ENGINE + ".model")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            ENGINE + ".model",
            "java..",
            "org.jspecify..",
            "com.google.auto.value..",
            "org.roaringbitmap..",
            "")
        .check(CLASSES);
  }

  @Test
  void theEngineKnowsNoSpark() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.spark..", "scala..", "org.apache.xtable.spark..")
        .check(CLASSES);
  }

  @Test
  void noFormatImportsAnother() {
    slices().matching(ENGINE + ".format.(*)..").should().notDependOnEachOther().check(CLASSES);
  }

  @Test
  void nothingElseUsesAFormat() {
    noClasses()
        .that()
        .resideOutsideOfPackage(ENGINE + ".format..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(ENGINE + ".format..")
        .check(CLASSES);
  }

  @ParameterizedTest
  @CsvSource({"org.apache.hudi, hudi", "org.apache.iceberg, iceberg"})
  void aFormatsLibraryStaysWithItsFormat(String library, String format) {
    noClasses()
        .that()
        .resideOutsideOfPackages(ENGINE + ".format." + format + "..", ENGINE + ".catalog..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library + "..")
        .check(CLASSES);
  }

  @Test
  void onlyStorageOpensAFileSystem() {
    noClasses()
        .that()
        .resideOutsideOfPackage(ENGINE + ".storage..")
        .should()
        .dependOnClassesThat()
        .haveFullyQualifiedName("org.apache.hadoop.fs.FileSystem")
        .check(CLASSES);
  }

  /** The packages of each row, from the top. A star stands for one part of a name. */
  private static List<Pattern> rowsOfTheManual() throws IOException {
    return Files.readAllLines(Path.of("../../docs/architecture.md")).stream()
        .dropWhile(line -> !line.startsWith("| Package in `" + ENGINE + "`"))
        .takeWhile(line -> line.startsWith("|"))
        .skip(2)
        .map(
            line ->
                Stream.of(line.split("\\|", -1)[1].replaceAll("[` ]", "").split(",", -1))
                    .map(name -> name.equals(".") ? ENGINE : ENGINE + "." + name)
                    .map(name -> name.replace(".", "\\.").replace("*", "\\w+"))
                    .collect(joining("|")))
        .map(Pattern::compile)
        .toList();
  }

  private static int rowOf(JavaClass type, List<Pattern> rows) {
    return IntStream.range(0, rows.size())
        .filter(row -> rows.get(row).matcher(type.getPackageName()).matches())
        .findFirst()
        .orElseThrow(
            () -> new AssertionError("docs/architecture.md lacks " + type.getPackageName()));
  }
}
