package org.apache.xtable.spark.loader;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AwsClassLoaderTest {
  private static final String SDK_FILE = "software/amazon/awssdk/execution.interceptors";
  private static final String HOSTS_FILE = "software/amazon/awssdk/of-the-job.txt";

  @Test
  void theSdkIsOpenedOnFirstUseAndKeptApartFromTheJobsAndTheEngine(@TempDir Path folder)
      throws Exception {
    write(folder.resolve(NestedJar.INDEX), "sdk.jar");
    write(folder.resolve(NestedJar.AWS_INDEX), "sdk.jar");
    write(folder.resolve(HOSTS_FILE), "");
    try (URLClassLoader host = new URLClassLoader(new URL[] {folder.toUri().toURL()}, null)) {
      // The jar does not exist yet, so opening it would fail.
      EngineClassLoader engine = new EngineClassLoader(NestedJar.openAll(host), host);
      try (JarOutputStream jar =
          new JarOutputStream(Files.newOutputStream(folder.resolve("sdk.jar")))) {
        jar.putNextEntry(new JarEntry(SDK_FILE));
      }

      assertThat(engine.loaderOfAws().getResource(SDK_FILE)).isNotNull();
      assertThat(engine.loaderOfAws().getResource(HOSTS_FILE)).isNull();
      assertThat(engine.getResource(SDK_FILE)).isNull();
      assertThat(engine.getResource(HOSTS_FILE)).isNotNull();
    }
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }
}
