package org.apache.xtable.engine;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The arrows of docs/architecture.md. */
class ArchitectureTest {
  private static final String ENGINE = "org.apache.xtable.engine";
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages(ENGINE);

  @Test
  void theApiNeedsOnlyTheJdk() {
    classes()
        .that()
        .resideInAPackage(ENGINE + ".api")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(ENGINE + ".api", "java..", "org.jspecify..", "")
        .check(CLASSES);
  }

  @Test
  void theModelKnowsNoFormatAndNoStorage() {
    classes()
        .that()
        .resideInAPackage(ENGINE + ".model")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            ENGINE + ".model", "java..", "org.jspecify..", "org.roaringbitmap..", "")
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
  void onlyTheEntryPointKnowsTheFormats() {
    noClasses()
        .that()
        .resideOutsideOfPackages(ENGINE, ENGINE + ".format..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(ENGINE + ".format..")
        .check(CLASSES);
  }

  @Test
  void formatsKnowNeitherTheSyncNorCatalogs() {
    noClasses()
        .that()
        .resideInAPackage(ENGINE + ".format..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(ENGINE + ".sync..", ENGINE + ".catalog..")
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

  @Test
  void packagesHaveNoCycles() {
    slices().matching(ENGINE + ".(*)..").should().beFreeOfCycles().check(CLASSES);
  }
}
