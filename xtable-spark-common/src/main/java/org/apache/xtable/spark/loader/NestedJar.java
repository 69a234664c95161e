package org.apache.xtable.spark.loader;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * One of the jars that the bundle carries whole, where neither the job nor a tool that shades the
 * bundle sees its classes.
 */
final class NestedJar {
  /** Lists the jars' resource names on one line, separated by commas. */
  static final String INDEX = "org/apache/xtable/shaded/engine/index.txt";

  /** Lists, in the same way, those of the AWS SDK. */
  static final String AWS_INDEX = "org/apache/xtable/shaded/engine/aws.txt";

  private static final String ENGINE_JAR_PREFIX = "xtable-";

  private final String name;
  private final JarFile jar;

  private NestedJar(String name, JarFile jar) {
    this.name = name;
    this.jar = jar;
  }

  /**
   * Opens every jar but the AWS SDK's, the engine's own first. They stay open for the JVM's life.
   */
  static List<NestedJar> openAll(ClassLoader host) throws IOException {
    List<String> resources = listedIn(host, INDEX);
    resources.removeAll(listedIn(host, AWS_INDEX));
    return open(host, resources);
  }

  static List<NestedJar> openForAws(ClassLoader host) throws IOException {
    return open(host, listedIn(host, AWS_INDEX));
  }

  private static List<String> listedIn(ClassLoader host, String index) throws IOException {
    try (BufferedReader in = new BufferedReader(new InputStreamReader(read(host, index), UTF_8))) {
      return new ArrayList<>(Arrays.asList(in.readLine().split(",", -1)));
    }
  }

  private static List<NestedJar> open(ClassLoader host, List<String> resources) throws IOException {
    List<NestedJar> jars = new ArrayList<>();
    try {
      for (String resource : resources) {
        jars.add(open(host, resource));
      }
    } catch (IOException e) {
      for (NestedJar opened : jars) {
        opened.jar.close();
      }
      throw e;
    }
    jars.sort(Comparator.comparing(nested -> !nested.name.startsWith(ENGINE_JAR_PREFIX)));
    return jars;
  }

  // The copy is deleted as it is opened, so kill -9 leaves no file, and no cleaner can
  // remove it.
  private static NestedJar open(ClassLoader host, String resource) throws IOException {
    try (InputStream in = read(host, resource)) {
      Path copy = temporaryFile();
      try {
        write(in, copy);
        return new NestedJar(
            resource.substring(resource.lastIndexOf('/') + 1),
            new JarFile(copy.toFile(), false, ZipFile.OPEN_READ | ZipFile.OPEN_DELETE));
      } catch (IOException e) {
        Files.deleteIfExists(copy);
        throw new IOException("cannot copy " + resource + " to " + copy + " (" + e + ")", e);
      }
    }
  }

  private static Path temporaryFile() throws IOException {
    try {
      return Files.createTempFile("xtable-engine-", ".jar");
    } catch (IOException e) {
      throw new IOException(
          "cannot create a temporary file (" + e + "). Point java.io.tmpdir at a writable folder.",
          e);
    }
  }

  // Files.copy would replace the owner-only file, and fail on an interrupted thread.
  private static void write(InputStream in, Path file) throws IOException {
    try (OutputStream out = new FileOutputStream(file.toFile())) {
      IOUtils.copyBytes(in, out, 1 << 16);
    }
  }

  private static InputStream read(ClassLoader host, String resource) throws IOException {
    InputStream in = host.getResourceAsStream(resource);
    if (in == null) {
      throw new FileNotFoundException(
          resource
              + " is not on the class path. A jar that repackages the XTable bundle must keep"
              + " everything under org/apache/xtable/, including the nested jars.");
    }
    return in;
  }

  boolean contains(String entry) {
    return jar.getEntry(entry) != null;
  }

  byte[] bytes(String entryName) throws IOException {
    ZipEntry entry = jar.getEntry(entryName);
    byte[] bytes = new byte[Math.toIntExact(entry.getSize())];
    try (InputStream in = jar.getInputStream(entry)) {
      IOUtils.readFully(in, bytes, 0, bytes.length);
    }
    return bytes;
  }

  @Nullable String implementationVersion() throws IOException {
    Manifest manifest = jar.getManifest();
    return manifest == null
        ? null
        : manifest.getMainAttributes().getValue(Attributes.Name.IMPLEMENTATION_VERSION);
  }

  URL url(String entry) {
    try {
      return new URL("xtable", "", -1, "/" + name + "!/" + entry, new EntryHandler(entry));
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class EntryHandler extends URLStreamHandler {
    private final String entry;

    EntryHandler(String entry) {
      this.entry = entry;
    }

    @Override
    protected URLConnection openConnection(URL url) {
      return new URLConnection(url) {
        @Override
        public void connect() {}

        @Override
        public InputStream getInputStream() throws IOException {
          return jar.getInputStream(jar.getEntry(entry));
        }
      };
    }
  }
}
