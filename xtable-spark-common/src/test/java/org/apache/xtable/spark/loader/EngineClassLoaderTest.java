package org.apache.xtable.spark.loader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.ServiceLoader;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.Engine;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The host is this test's class path, which has Spark's own Jackson, Avro and Parquet. */
class EngineClassLoaderTest {
  private static final String SHARED_NAME = "core-default.xml";

  @TempDir private static Path folder;
  private static ClassLoader loader;

  @BeforeAll
  static void packJacksonCoreAndTwoSmallJars() throws Exception {
    URL jacksonCore = JsonFactory.class.getProtectionDomain().getCodeSource().getLocation();
    Files.copy(Path.of(jacksonCore.toURI()), folder.resolve("jackson-core.jar"));
    writeJar("library.jar", "from a library");
    writeJar("xtable-engine-core.jar", "from the engine");
    ClassLoader host = host(folder, "jackson-core.jar,library.jar,xtable-engine-core.jar");
    loader = new EngineClassLoader(NestedJar.openAll(host), host);
  }

  @Test
  void prefersItsOwnCopyOfAClassAndGivesItsPackageAVersion() throws ClassNotFoundException {
    Class<?> own = loader.loadClass(JsonFactory.class.getName());

    assertThat(own.getClassLoader()).isSameAs(loader);
    assertThat(own.getPackage().getImplementationVersion())
        .isNotNull()
        .isEqualTo(JsonFactory.class.getPackage().getImplementationVersion());
  }

  @Test
  void sharesHadoopAndTheEngineApiWithTheHost() throws ClassNotFoundException {
    assertThat(loader.loadClass(Configuration.class.getName())).isSameAs(Configuration.class);
    assertThat(loader.loadClass(Engine.class.getName())).isSameAs(Engine.class);
    assertThat(loader.getResource("META-INF/services/org.apache.hadoop.fs.FileSystem")).isNotNull();
  }

  @Test
  void neverTakesALibraryOfItsOwnKindFromTheHost() {
    assertThatThrownBy(() -> loader.loadClass(ObjectMapper.class.getName()))
        .isInstanceOf(ClassNotFoundException.class);
    for (String resource :
        List.of(
            "org/apache/avro/Schema.class",
            "META-INF/services/com.fasterxml.jackson.databind.Module")) {
      assertThat(loader.getParent().getResource(resource)).isNotNull();
      assertThat(loader.getResource(resource)).isNull();
      assertThat(loader.resources(resource)).isEmpty();
    }
  }

  @Test
  void findsServicesInNestedJars() throws ClassNotFoundException {
    Class<?> service = loader.loadClass(JsonFactory.class.getName());

    assertThat(ServiceLoader.load(service, loader)).singleElement().isInstanceOf(service);
  }

  @Test
  void looksInTheEngineThenItsLibrariesThenTheHost() throws IOException {
    List<String> texts = new ArrayList<>();
    for (URL url : Collections.list(loader.getResources(SHARED_NAME))) {
      try (InputStream in = url.openStream()) {
        texts.add(new String(in.readAllBytes(), UTF_8));
      }
    }

    assertThat(texts).startsWith("from the engine", "from a library").hasSize(3);
    assertThat(loader.getResourceAsStream(SHARED_NAME)).hasContent("from the engine");
  }

  @Test
  void opensOnAnInterruptedThreadAndLeavesNoFile() throws IOException {
    List<Path> before = temporaryCopies();
    Thread.currentThread().interrupt();
    try {
      assertThat(NestedJar.openAll(loader.getParent())).hasSize(3);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(temporaryCopies()).isSubsetOf(before);
  }

  @Test
  void saysWhatARepackagedJarMustKeep(@TempDir Path repackaged) throws IOException {
    ClassLoader host = host(repackaged, "dropped.jar");

    assertThatThrownBy(() -> NestedJar.openAll(host))
        .hasMessageContainingAll("dropped.jar", "must keep everything under org/apache/xtable/");
  }

  private static List<Path> temporaryCopies() throws IOException {
    try (Stream<Path> files = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
      return files
          .filter(file -> file.getFileName().toString().startsWith("xtable-engine-"))
          .toList();
    }
  }

  private static ClassLoader host(Path root, String index) throws IOException {
    Path indexFile = root.resolve(NestedJar.INDEX);
    Files.createDirectories(indexFile.getParent());
    Files.writeString(indexFile, index);
    Files.writeString(root.resolve(NestedJar.AWS_INDEX), "sdk.jar");
    return new URLClassLoader(
        new URL[] {root.toUri().toURL()}, EngineClassLoaderTest.class.getClassLoader());
  }

  private static void writeJar(String name, String text) throws IOException {
    try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(folder.resolve(name)))) {
      jar.putNextEntry(new JarEntry(SHARED_NAME));
      jar.write(text.getBytes(UTF_8));
    }
  }
}
