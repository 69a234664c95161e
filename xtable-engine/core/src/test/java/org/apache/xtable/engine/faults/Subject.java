package org.apache.xtable.engine.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.Direction;
import org.apache.xtable.engine.testing.Folders;

/** A table with one mirror, whose source can be set to any of its versions. */
final class Subject {
  private final Backlog backlog;
  private final Path folder;
  private final List<State> versions;

  /** Most faults leave the mirror's bytes as they were, and reading it is the main cost. */
  private final Map<UUID, Integer> readings = new HashMap<>();

  private final Set<Path> sourceFolders;
  private final Map<String, UUID> sourceFiles;

  Subject(Direction direction, Path parent, int lastVersion) throws IOException {
    this(new Route(direction, false), parent, lastVersion);
  }

  Subject(Route route, Path parent, int lastVersion) throws IOException {
    this.folder = parent.resolve(route.toString());
    this.versions = SourceHistory.write(route, folder, lastVersion);
    this.backlog = new Backlog(route, folder);
    this.sourceFolders = Set.copyOf(children());
    this.sourceFiles = Folders.contents(folder);
  }

  Backlog backlog() {
    return backlog;
  }

  Route route() {
    return backlog.route();
  }

  Direction direction() {
    return route().direction();
  }

  TableFormat target() {
    return direction().target();
  }

  Path folder() {
    return folder;
  }

  int lastVersion() {
    return versions.size() - 1;
  }

  void setSourceTo(int head) {
    for (int version = 0; version <= lastVersion(); version++) {
      if (version <= head) {
        backlog.release(version);
      } else {
        backlog.withdraw(version);
      }
    }
  }

  int sourceVersion() {
    return (int) IntStream.rangeClosed(0, lastVersion()).takeWhile(backlog::isReleased).count() - 1;
  }

  /** The source version that readers of the mirror get, or -1 if they find no table. */
  int mirrorVersion() {
    return hasMirror() ? readings.computeIfAbsent(mirrorDigest(), unseen -> readMirror()) : -1;
  }

  private UUID mirrorDigest() {
    StringBuilder digests = new StringBuilder();
    for (Path mirrorFolder : mirrorFolders()) {
      digests.append(mirrorFolder).append(Folders.contents(mirrorFolder));
    }
    sideFiles().forEach(digests::append);
    return UUID.nameUUIDFromBytes(digests.toString().getBytes(UTF_8));
  }

  private int readMirror() {
    int version = versionOf(State.of(target(), folder));
    if (target() == TableFormat.ICEBERG) {
      assertThat(versionOf(State.of(target(), folder.resolve("_iceberg"))))
          .as("the version for catalogs")
          .isGreaterThanOrEqualTo(version);
    }
    return version;
  }

  int versionOf(State state) {
    assertThat(versions).as("the source's versions").contains(state);
    return versions.indexOf(state);
  }

  private boolean hasMirror() {
    Pattern entrance =
        Pattern.compile(
            "_delta_log/\\d+\\.json|\\.hoodie/hoodie\\.properties|"
                + (direction().source() == TableFormat.PARQUET ? "_iceberg/" : "")
                + "metadata/v\\d+\\.metadata\\.json");
    return mirrorFiles().stream()
        .anyMatch(file -> entrance.matcher(folder.relativize(file).toString()).matches());
  }

  void assertCurrent() {
    assertThat(mirrorVersion()).as("the mirror's version").isEqualTo(sourceVersion());
  }

  void assertSourceUnchanged() {
    Map<String, UUID> expected = new TreeMap<>(sourceFiles);
    Map<String, UUID> found = Folders.contents(folder);
    for (int held = sourceVersion() + 1; held <= lastVersion(); held++) {
      // A driver that is killed may have released the first files of a Hudi commit.
      backlog.commitFiles(held).stream()
          .map(file -> folder.relativize(file).toString())
          .filter(file -> !found.containsKey(file))
          .forEach(expected::remove);
    }
    found
        .keySet()
        .removeIf(file -> !sourceFolders.contains(folder.resolve(Path.of(file).getName(0))));
    // A Hudi mirror keeps hidden files in the partitions' folders.
    found
        .keySet()
        .removeIf(
            file -> !sourceFiles.containsKey(file) && file.matches("(data/)?part=[^/]*/\\..*"));
    assertThat(found).as("the source's files").isEqualTo(expected);
  }

  /** All that lie in the table's folder, whether or not the mirror names them. */
  List<Path> sideFiles() {
    return Folders.sideFiles(folder);
  }

  List<Path> mirrorFiles() {
    List<Path> files = new ArrayList<>();
    for (Path mirrorFolder : mirrorFolders()) {
      try (Stream<Path> tree = Files.walk(mirrorFolder)) {
        tree.filter(Files::isRegularFile).forEach(files::add);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return files;
  }

  Map<Path, byte[]> saveMirror() throws IOException {
    Map<Path, byte[]> saved = new HashMap<>();
    for (Path file : Stream.concat(mirrorFiles().stream(), sideFiles().stream()).toList()) {
      saved.put(file, Files.readAllBytes(file));
    }
    return saved;
  }

  void restoreMirror(Map<Path, byte[]> saved) throws IOException {
    sideFiles().forEach(Folders::delete);
    mirrorFolders().forEach(Folders::delete);
    for (Map.Entry<Path, byte[]> file : saved.entrySet()) {
      Files.createDirectories(file.getKey().getParent());
      Files.write(file.getKey(), file.getValue());
    }
  }

  private List<Path> mirrorFolders() {
    return children().stream().filter(child -> !sourceFolders.contains(child)).toList();
  }

  private List<Path> children() {
    try (Stream<Path> children = Files.list(folder)) {
      return children.toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
