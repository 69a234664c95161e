package org.apache.xtable.it.matrix;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.xbean.asm9.ClassReader;
import org.apache.xbean.asm9.Opcodes;
import org.apache.xbean.asm9.tree.ClassNode;
import org.apache.xtable.it.harness.SparkLine;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The common classes are compiled once, against the oldest Spark. This resolves every field and
 * method that they use against each line, including on paths that no other test takes there.
 */
class ITLinkage {
  // The tags of a class file's constants, from JVMS 4.4.
  private static final int FIELD = 9;
  private static final int INTERFACE_METHOD = 11;

  private record Member(int tag, String owner, String name, String descriptor) {}

  static List<SparkLine> lines() {
    return SparkLine.all();
  }

  @ParameterizedTest
  @MethodSource("lines")
  void everyUseOfSparkScalaHadoopAndHudiResolves(SparkLine line) throws IOException {
    List<Member> used = usedMembers(line.bundle());
    List<URL> jars = new ArrayList<>();
    for (Path jar : line.jars("spark")) {
      jars.add(jar.toUri().toURL());
    }

    if (line.has("hudi")) {
      for (Path jar : line.jars("hudi")) {
        jars.add(jar.toUri().toURL());
      }
    }
    if (!line.has("hudi") || !line.isAtLeast("3.5")) {
      // The one class that uses Hudi is loaded only beside Hudi 1.1 or later.
      used =
          used.stream().filter(member -> !member.owner().startsWith("org/apache/hudi/")).toList();
    }
    assertThat(used).anyMatch(member -> member.owner().startsWith("org/apache/spark/"));
    try (URLClassLoader spark = new URLClassLoader(jars.toArray(URL[]::new), null)) {
      assertThat(used).filteredOn(member -> !resolves(spark, member)).isEmpty();
    }
  }

  private static List<Member> usedMembers(Path bundle) throws IOException {
    List<Member> used = new ArrayList<>();
    try (ZipFile jar = new ZipFile(bundle.toFile())) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().matches("org/apache/xtable/spark/.*\\.class")) {
          used.addAll(usedMembers(new ClassReader(jar.getInputStream(entry))));
        }
      }
    }
    return used.stream()
        .filter(member -> !member.owner().matches("(\\[|java|org/apache/xtable/).*"))
        .distinct()
        .toList();
  }

  private static List<Member> usedMembers(ClassReader file) {
    List<Member> used = new ArrayList<>();
    char[] buffer = new char[file.getMaxStringLength()];
    for (int constant = 1; constant < file.getItemCount(); constant++) {
      int offset = file.getItem(constant);
      int tag = offset == 0 ? 0 : file.readByte(offset - 1);
      if (tag >= FIELD && tag <= INTERFACE_METHOD) {
        int nameAndType = file.getItem(file.readUnsignedShort(offset + 2));
        used.add(
            new Member(
                tag,
                file.readClass(offset, buffer),
                file.readUTF8(nameAndType, buffer),
                file.readUTF8(nameAndType + 2, buffer)));
      }
    }
    return used;
  }

  private static boolean resolves(ClassLoader spark, Member member) {
    return read(spark, member.owner())
        .filter(
            owner ->
                member.tag() == FIELD || isInterface(owner) == (member.tag() == INTERFACE_METHOD))
        .filter(owner -> declares(spark, owner, member))
        .isPresent();
  }

  private static boolean isInterface(ClassNode type) {
    return (type.access & Opcodes.ACC_INTERFACE) != 0;
  }

  private static boolean declares(ClassLoader spark, ClassNode type, Member member) {
    return Stream.concat(
                type.methods.stream().map(method -> method.name + method.desc),
                type.fields.stream().map(field -> field.name + field.desc))
            .anyMatch((member.name() + member.descriptor())::equals)
        || Stream.concat(Stream.ofNullable(type.superName), type.interfaces.stream())
            .flatMap(parent -> read(spark, parent).stream())
            .anyMatch(parent -> declares(spark, parent, member));
  }

  private static Optional<ClassNode> read(ClassLoader spark, String type) {
    try (InputStream in = spark.getResourceAsStream(type + ".class")) {
      if (in == null) {
        return Optional.empty();
      }
      ClassNode node = new ClassNode();
      new ClassReader(in).accept(node, ClassReader.SKIP_CODE);
      return Optional.of(node);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
