package org.apache.xtable.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.linesOf;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.File;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The layers of the Spark side, as docs/architecture.md draws them. */
class ArchitectureTest {
  private static final String ROOT = "org.apache.xtable.spark";
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages(ROOT);

  /** From the top. A package may use only those in later layers, which rules out any cycle. */
  private static final List<List<String>> LAYERS = layersOfTheManual();

  @Test
  void aPackageUsesOnlyLowerLayers() {
    assertThat(CLASSES.stream().map(ArchitectureTest::packageOf).distinct())
        .containsExactlyInAnyOrderElementsOf(LAYERS.stream().flatMap(List::stream).toList());
    assertThat(CLASSES.stream().flatMap(type -> type.getDirectDependenciesFromSelf().stream()))
        .filteredOn(use -> use.getTargetClass().getPackageName().startsWith(ROOT))
        .filteredOn(use -> !packageOf(use.getOriginClass()).equals(packageOf(use.getTargetClass())))
        .isNotEmpty()
        .filteredOn(use -> layerOf(use.getOriginClass()) >= layerOf(use.getTargetClass()))
        .isEmpty();
  }

  @Test
  void aPackageIsDescribedAndHasAtMostTwentyFiles() {
    for (String name : LAYERS.stream().flatMap(List::stream).toList()) {
      File folder = new File("src/main/java", (ROOT + name).replace('.', '/'));

      assertThat(folder.list((parent, file) -> file.endsWith(".java")))
          .as(ROOT + name)
          .contains("package-info.java")
          .hasSizeLessThanOrEqualTo(20);
    }
  }

  private static String packageOf(JavaClass type) {
    return type.getPackageName().substring(ROOT.length());
  }

  private static int layerOf(JavaClass type) {
    return IntStream.range(0, LAYERS.size())
        .filter(layer -> LAYERS.get(layer).contains(packageOf(type)))
        .findFirst()
        .orElseThrow();
  }

  private static List<List<String>> layersOfTheManual() {
    return linesOf(new File("../docs/architecture.md"), UTF_8).stream()
        .dropWhile(line -> !line.startsWith("| Package in `" + ROOT + "`"))
        .takeWhile(line -> line.startsWith("|"))
        .skip(2)
        .map(line -> line.split("\\|", -1)[1].replaceAll("[` ]", "").split(",", -1))
        .map(names -> Stream.of(names).map(name -> name.equals(".") ? "" : "." + name).toList())
        .toList();
  }
}
