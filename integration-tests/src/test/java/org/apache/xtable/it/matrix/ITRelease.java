package org.apache.xtable.it.matrix;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.SparkLine.SPARK_3_5;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathFactory;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.operations.Programs;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.w3c.dom.Document;

/** Stages a release of the last commit outside the checkout, and uses it as its users would. */
@Rotating
class ITRelease {
  private static final String GROUP = "org.example.lake";
  private static final String VERSION = "1.2.3";
  private static final String PYSPARK = "3.5.5";
  private static final String DEVELOPER = "Tables & Co <test> $(exit 1)";
  private static final String PUBLISHER =
      """
      group=%s
      url=https://example.org/lake?tab=home&lang=en
      scm.url=https://example.org/lake/source
      scm.connection=scm:git:https://example.org/lake.git
      developer.name=%s
      developer.email=release@example.org
      key=release@example.org
      """
          .formatted(GROUP, DEVELOPER);

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  private static Path home;

  private static Path staged;

  @BeforeAll
  static void stageWithAThrowawayKey() throws IOException {
    Programs.require("gpg");
    Files.createDirectory(home.resolve("gnupg"));
    run("gpg", "--batch", "--passphrase", "", "--quick-gen-key", "release@example.org", "ed25519")
        .awaitSuccess();
    staged = home.resolve("staged");
    release(VERSION, PUBLISHER, staged, Map.of()).awaitSuccess();
  }

  @AfterAll
  static void endTheKeysAgent() {
    if (staged != null) {
      run("gpgconf", "--kill", "gpg-agent").awaitSuccess();
    }
  }

  static Stream<String> artifacts() {
    return SparkLine.all().stream()
        .flatMap(line -> Stream.of(line.bundleArtifactId(), "xtable-spark-runtime_" + line.scala()))
        .distinct();
  }

  @ParameterizedTest
  @MethodSource("artifacts")
  void eachFileHasItsChecksumsAndASignature(String artifact)
      throws IOException, GeneralSecurityException {
    for (String ending : List.of(".pom", ".jar", "-sources.jar", "-javadoc.jar")) {
      Path file = file(artifact, ending);
      byte[] bytes = Files.readAllBytes(file);
      for (Map.Entry<String, String> kind : Map.of(".md5", "MD5", ".sha1", "SHA-1").entrySet()) {
        byte[] digest = MessageDigest.getInstance(kind.getValue()).digest(bytes);
        assertThat(file(artifact, ending + kind.getKey()))
            .hasContent(HexFormat.of().formatHex(digest));
      }
      run("gpg", "--verify", file + ".asc", file.toString()).awaitSuccess();
    }
  }

  @ParameterizedTest
  @MethodSource("artifacts")
  void thePomHasAllThatCentralAsksFor(String artifact) throws Exception {
    Document pom =
        DocumentBuilderFactory.newDefaultInstance()
            .newDocumentBuilder()
            .parse(file(artifact, ".pom").toFile());
    XPath path = XPathFactory.newDefaultInstance().newXPath();
    Map<String, String> expected =
        Map.of(
            "groupId",
            GROUP,
            "artifactId",
            artifact,
            "version",
            VERSION,
            "name",
            artifact,
            "url",
            "https://example.org/lake?tab=home&lang=en",
            "licenses/license/name",
            "Apache-2.0",
            "developers/developer/name",
            DEVELOPER,
            "developers/developer/email",
            "release@example.org",
            "scm/connection",
            "scm:git:https://example.org/lake.git",
            "scm/url",
            "https://example.org/lake/source");
    for (Map.Entry<String, String> element : expected.entrySet()) {
      assertThat(path.evaluate("/project/" + element.getKey(), pom)).isEqualTo(element.getValue());
    }
    assertThat(path.evaluate("/project/description", pom)).startsWith("XTable Spark Runtime for");
  }

  @Test
  void sourcesAndJavadocAreTheBundles() throws IOException {
    String artifact = "xtable-spark-runtime_2.13";
    String adapter = "org.apache.xtable.spark.adapter.spark4_3_scala2_13";
    List<String> sources = entries(file(artifact, "-sources.jar"));

    assertThat(sources)
        .anyMatch(name -> name.startsWith("org/apache/xtable/engine/format/delta/"))
        .noneMatch(name -> name.endsWith(".class") || name.endsWith(".jar"))
        .containsAll(
            entries(file(artifact, ".jar")).stream()
                .filter(name -> name.matches("org/apache/xtable/(spark|engine)/[^$]*\\.class"))
                .map(name -> name.replace(".class", ".java"))
                .toList());
    assertThat(text(file(artifact, "-sources.jar"), adapter.replace('.', '/') + "/LineParser.java"))
        .startsWith("package " + adapter + ";");
    assertThat(entries(file(artifact, "-javadoc.jar")))
        .contains("index.html", "org/apache/xtable/spark/XTable.html");
  }

  @Test
  void aSecondRunGivesTheSameBytes() throws IOException {
    Path again = home.resolve("the second");
    release(VERSION, PUBLISHER, again, Map.of("TZ", "Asia/Kathmandu")).awaitSuccess();

    assertThat(checksums(again))
        .hasSize(4 * (int) artifacts().count())
        .isEqualTo(checksums(staged));
  }

  @Test
  void pySparkTakesItByCoordinateAndRunsTheReadmesJob() throws IOException {
    Programs.require("micromamba");
    List<String> fetched = run(script("fetch-pyspark"), PYSPARK).awaitSuccess().lines().toList();
    String sparkHome = fetched.get(fetched.size() - 2);
    Path job = Files.createDirectory(home.resolve("job"));
    Files.copy(Build.root().resolve("scripts/distribution-jobs/sql.py"), job.resolve("job.py"));
    Files.writeString(job.resolve("spark-defaults.conf"), defaultsOfAHudiCluster());
    Orders orders = new Orders(HUDI, HUDI.others(), job.resolve("warehouse/db/orders"));
    String submit =
        readmesCommand()
            .replace("org.apache.xtable:", GROUP + ":")
            .replace(Build.version(), VERSION)
            .replace("/warehouse", job + "/warehouse");
    List<String> command = new ArrayList<>(List.of("bash", "-c", submit + " \"$@\"", "bash"));
    command.addAll(List.of(orders.lifeCycle()));
    Map<String, String> environment =
        Map.of(
            "PATH",
            sparkHome + "/bin" + File.pathSeparator + System.getenv("PATH"),
            "SPARK_HOME",
            sparkHome,
            "PYSPARK_PYTHON",
            fetched.get(fetched.size() - 1),
            "SPARK_CONF_DIR",
            job.toString(),
            "SPARK_LOCAL_IP",
            "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME",
            "localhost",
            // A home with no Ivy cache and no Maven repository.
            "SPARK_SUBMIT_OPTS",
            "-XX:TieredStopAtLevel=1 -Duser.home=" + job,
            // Takes the place of Maven Central, so nothing else can be fetched.
            "DEFAULT_ARTIFACT_REPOSITORY",
            staged.toUri().toString());

    String output = ForkedJvm.start(command, environment, job).awaitSuccess();

    assertThat(output).contains("1 artifacts copied").doesNotContain("ERROR XTable");
    orders.assertMirrored(LiveSpark.shared(SPARK_3_5), Orders.ROWS_LEFT);
  }

  @Test
  void itsErrorsNameThePublishedGroup() throws IOException {
    Path bundle = file(SPARK_3_5.bundleArtifactId(), ".jar");

    assertThat(text(bundle, "org/apache/xtable/spark/compatibility/release.properties"))
        .contains("group=" + GROUP, "version=" + VERSION);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1.0.0-SNAPSHOT | #                         | is not the version of a release",
        "../1.0.0       | #                         | is not the version of a release",
        "1.0.0          | group=                    | group is missing",
        "1.0.0          | group=org.apache.xtable   | belongs to the Apache Software Foundation",
        "1.0.0          | group=../lake             | Give a Maven group of your own",
        "1.0.0          | scm.connection=lake.git   | Give scm:git:",
        "1.0.0          | key=nobody                | GnuPG cannot sign with 'nobody'"
      })
  void badInputIsRefusedBeforeTheBuild(String version, String line, String error)
      throws IOException {
    Path output = home.resolve("refused");
    ForkedJvm release = release(version, PUBLISHER + line, output, Map.of());

    assertThat(release.awaitExit()).isEqualTo(1);
    assertThat(release.output()).contains(error).doesNotContain("Building");
    assertThat(output).doesNotExist();
  }

  private static String readmesCommand() throws IOException {
    Matcher command =
        Pattern.compile("(?s)spark-submit --packages.*?job\\.py")
            .matcher(Files.readString(Build.root().resolve("README.md")));
    assertThat(command.find()).isTrue();
    return command.group();
  }

  private static String defaultsOfAHudiCluster() {
    return """
        spark.master local[2]
        spark.ui.enabled false
        spark.sql.shuffle.partitions 1
        spark.driver.extraClassPath %s
        spark.serializer org.apache.spark.serializer.KryoSerializer
        spark.sql.extensions %s
        spark.sql.catalog.spark_catalog org.apache.spark.sql.hudi.catalog.HoodieCatalog
        """
        .formatted(SPARK_3_5.jars("hudi").get(0), HUDI.extension());
  }

  private static ForkedJvm release(
      String version, String publisher, Path output, Map<String, String> environment)
      throws IOException {
    Path file =
        Files.writeString(Files.createTempFile(home, "publisher", ".properties"), publisher);
    return run(
        environment,
        script("release"),
        version,
        "--publisher",
        file.toString(),
        "--output",
        output.toString());
  }

  private static String script(String name) {
    return Build.root().resolve("scripts").resolve(name).toString();
  }

  private static ForkedJvm run(String... command) {
    return run(Map.of(), command);
  }

  private static ForkedJvm run(Map<String, String> added, String... command) {
    Map<String, String> environment = new HashMap<>(added);
    environment.put("GNUPGHOME", home.resolve("gnupg").toString());
    return ForkedJvm.start(List.of(command), environment, home);
  }

  private static Path file(String artifact, String ending) {
    return staged.resolve(
        Path.of(GROUP.replace('.', '/'), artifact, VERSION, artifact + "-" + VERSION + ending));
  }

  private static List<String> entries(Path jar) throws IOException {
    try (ZipFile archive = new ZipFile(jar.toFile())) {
      return archive.stream().map(ZipEntry::getName).toList();
    }
  }

  private static String text(Path jar, String entry) throws IOException {
    try (ZipFile archive = new ZipFile(jar.toFile())) {
      return new String(archive.getInputStream(archive.getEntry(entry)).readAllBytes(), UTF_8);
    }
  }

  private static Map<Path, String> checksums(Path repository) throws IOException {
    Map<Path, String> checksums = new HashMap<>();
    try (Stream<Path> files = Files.walk(repository)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".sha512")).toList()) {
        checksums.put(repository.relativize(file), Files.readString(file));
      }
    }
    return checksums;
  }
}
