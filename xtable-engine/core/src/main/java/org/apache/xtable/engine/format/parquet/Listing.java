package org.apache.xtable.engine.format.parquet;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.storage.Storage;

/** All of a table's files at one moment, which is what stands in for a commit. */
final class Listing {
  /** Spark, Flink and Arrow put the id of the write into each of its files' names. */
  private static final Pattern WRITE_ID =
      Pattern.compile("\\p{XDigit}{8}(-?\\p{XDigit}{4}){3}-?\\p{XDigit}{12}");

  /** What says which files there are. */
  enum Origin {
    FOLDERS,
    SINK_LOG,
    CATALOG
  }

  private final Origin origin;
  private final String declaration;
  private final String declaredPartitioning;
  private final NavigableMap<String, ListedFolder> folders;
  private final String token;

  /** The texts are those of {@link Declaration}, and empty for a table that has only a path. */
  Listing(
      Storage storage,
      Origin origin,
      String declaration,
      String declaredPartitioning,
      NavigableMap<String, ListedFolder> folders) {
    this.origin = origin;
    this.declaration = declaration;
    this.declaredPartitioning = declaredPartitioning;
    this.folders = folders;
    // A folder without files does not count, since a Hudi mirror may have made it.
    this.token =
        TextDigest.hexOf(
            folders.values().stream()
                .filter(folder -> !folder.files().isEmpty())
                .map(folder -> folder.digest(storage))
                .collect(joining("", declaration, "")));
  }

  Origin origin() {
    return origin;
  }

  String declaration() {
    return declaration;
  }

  String declaredPartitioning() {
    return declaredPartitioning;
  }

  /** By name. */
  NavigableMap<String, ListedFolder> folders() {
    return Collections.unmodifiableNavigableMap(folders);
  }

  /** Equal for two listings of the same files under the same declaration. */
  String token() {
    return token;
  }

  long fileCount() {
    return folders.values().stream().mapToLong(folder -> folder.files().size()).sum();
  }

  Stream<ListedFile> files() {
    return folders.values().stream().flatMap(folder -> folder.files().stream());
  }

  Optional<Location> anyFile() {
    return folders.values().stream()
        .filter(folder -> !folder.files().isEmpty())
        .findFirst()
        .map(folder -> folder.locate(folder.files().get(0)));
  }

  /** A folder and all below it. */
  Map<String, ListedFolder> subtree(String name) {
    Map<String, ListedFolder> found =
        new HashMap<>(folders.subMap(name + '/', name + (char) ('/' + 1)));
    Optional.ofNullable(folders.get(name)).ifPresent(folder -> found.put(name, folder));
    return found;
  }

  /** Whether a later listing only adds files, and none of a write that this one has a part of. */
  boolean hasWholeWritesOf(Listing later) {
    Set<String> writes = files().flatMap(Listing::writeOf).collect(toSet());
    return filesMissingFrom(later).findAny().isEmpty()
        && later.filesMissingFrom(this).flatMap(Listing::writeOf).noneMatch(writes::contains);
  }

  private Stream<ListedFile> filesMissingFrom(Listing other) {
    return folders.values().stream()
        .flatMap(
            folder -> {
              ListedFolder same = other.folders.get(folder.name());
              return folder.files().stream().filter(file -> same == null || !same.has(file));
            });
  }

  private static Stream<String> writeOf(ListedFile file) {
    return WRITE_ID.matcher(file.name()).results().map(id -> id.group());
  }
}
