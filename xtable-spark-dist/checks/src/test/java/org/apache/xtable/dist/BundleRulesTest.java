package org.apache.xtable.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("org.apache.xtable.dist.Bundle#all")
class BundleRulesTest {
  private static final String ENGINE = "org/apache/xtable/shaded/engine/";
  private static final String ADAPTERS = "org/apache/xtable/spark/adapter/";

  private static Archive contents;

  private final Bundle bundle;

  BundleRulesTest(Bundle bundle) {
    this.bundle = bundle;
  }

  @BeforeParameterizedClassInvocation
  static void read(Bundle bundle) throws IOException {
    contents = new Archive(Files.readAllBytes(bundle.jar()));
  }

  @Test
  void isUnder50Megabytes() throws IOException {
    List<String> largest =
        nestedJars().stream()
            .sorted(Comparator.comparingInt(name -> -contents.bytes(name).length))
            .limit(5)
            .map(name -> name.substring(ENGINE.length()) + ": " + contents.bytes(name).length)
            .toList();
    assertThat(Files.size(bundle.jar()))
        .as("The bytes of %s, whose largest parts are %s", bundle, largest)
        .isLessThan(50_000_000);
  }

  @Test
  void publishedPomNeedsNothingElse() {
    assertThat(bundle.publishedPom())
        .content()
        .contains("<artifactId>" + bundle + "</artifactId>")
        .doesNotContain("<dependenc", "<parent", "<repositories", "${");
  }

  @Test
  void everyEntryIsOursOrUnderMetaInf() {
    assertThat(contents.names())
        .allMatch(name -> name.startsWith("org/apache/xtable/") || name.startsWith("META-INF/"))
        .noneMatch(name -> name.startsWith("META-INF/") && name.endsWith(".class"));
  }

  @Test
  void registersOnlyItsOwnServicesInTheJob() {
    assertThat(contents.names())
        .filteredOn(name -> name.startsWith("META-INF/services/"))
        .flatMap(name -> contents.text(name).lines().toList())
        .allMatch(provider -> provider.toString().startsWith("org.apache.xtable.spark."));
  }

  @Test
  void carriesExactlyTheCommittedLibraries() throws IOException {
    Stream<String> nested =
        nestedJars().stream()
            .map(name -> name.substring(ENGINE.length()))
            .filter(name -> !name.startsWith("xtable-engine-"));
    Stream<String> relocated =
        contents.names().stream()
            .filter(name -> name.matches("META-INF/maven/.*/pom\\.properties"))
            .map(BundleRulesTest::properties)
            .map(pom -> pom.getProperty("artifactId") + "-" + pom.getProperty("version") + ".jar");
    assertThat(Stream.concat(nested, relocated))
        .as("The libraries in %s, against xtable-spark-dist/bundled-libraries.txt", bundle)
        .containsExactlyInAnyOrderElementsOf(
            Library.committed().stream().map(Library::jarName).toList());
  }

  @Test
  void engineIndexListsEveryNestedJar() {
    assertThat(contents.text(ENGINE + "index.txt").split(",", -1))
        .containsExactlyInAnyOrderElementsOf(nestedJars());
  }

  @Test
  void licenseNamesEveryLibrary() throws IOException {
    String license = contents.text("META-INF/LICENSE");
    assertThat(license).contains("TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION");
    assertThat(license.lines().map(line -> line.strip().split(",", 2)[0]))
        .filteredOn(line -> line.matches("[\\w.-]+:[\\w.-]+"))
        .containsExactlyInAnyOrderElementsOf(
            Library.committed().stream()
                .map(library -> library.group() + ":" + library.artifact())
                .toList());
  }

  @Test
  void nestedJarsRunOnJava11AndTheirNoticesArePassedOn() throws IOException {
    List<Library> libraries = Library.committed();
    for (String name : nestedJars()) {
      Archive jar = new Archive(contents.bytes(name));
      assertThat(jar.classesNewerThan(11)).as(name).isEmpty();
      if (jar.names().stream().anyMatch(file -> file.matches("(META-INF/)?NOTICE(\\.\\w+)?"))) {
        assertThat(libraries)
            .filteredOn(library -> name.equals(ENGINE + library.jarName()))
            .allSatisfy(
                library -> assertThat(contents.text("META-INF/NOTICE")).contains(library.group()));
      }
    }
  }

  @Test
  void adaptersRunOnJava11AndEverythingBeforeThemOnJava8() {
    assertThat(contents.classesNewerThan(11)).isEmpty();
    assertThat(contents.classesNewerThan(8)).allMatch(name -> name.startsWith(ADAPTERS));
  }

  @Test
  void carriesItsLinesAdaptersEachInItsOwnPackage() throws IOException {
    List<String> packages =
        Bundle.all().stream()
            .filter(bundle::shouldCarry)
            .map(line -> ADAPTERS + line.adapterPackage() + "/")
            .toList();
    assertThat(contents.names())
        .filteredOn(name -> name.startsWith(ADAPTERS))
        .containsAll(packages.stream().map(folder -> folder + "LineAdapter.class").toList())
        .allMatch(name -> packages.stream().anyMatch(name::startsWith));
  }

  @Test
  void knowsEveryLineThatHasABundle() throws IOException {
    Properties release = properties("org/apache/xtable/spark/compatibility/release.properties");
    assertThat(release.getProperty("version")).isEqualTo(Bundle.VERSION);
    assertThat(release.getProperty("lines").split(" ", -1))
        .containsExactlyElementsOf(
            Bundle.all().stream().filter(Bundle::isForOneLine).map(Bundle::line).toList());
  }

  private static List<String> nestedJars() {
    return contents.names().stream().filter(name -> name.endsWith(".jar")).toList();
  }

  private static Properties properties(String name) {
    Properties properties = new Properties();
    try {
      properties.load(new StringReader(contents.text(name)));
    } catch (IOException e) {
      throw new AssertionError(e);
    }
    return properties;
  }
}
