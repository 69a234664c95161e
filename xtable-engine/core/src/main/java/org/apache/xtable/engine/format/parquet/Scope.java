package org.apache.xtable.engine.format.parquet;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The folders that have to be listed again, as an earlier listing may be wrong about them. */
final class Scope {
  private final @Nullable Listing earlier;
  private final @Nullable Set<String> written;
  private final Set<String> above = new HashSet<>();

  /** The written partitions are null if they are not known, and must be if there is no listing. */
  Scope(@Nullable Listing earlier, @Nullable Set<String> written) {
    this.earlier = earlier;
    this.written = written;
    if (written != null) {
      written.forEach(name -> above.addAll(lineageOf(name)));
    }
  }

  /** A folder's name, and those of the folders above it. */
  private static List<String> lineageOf(String name) {
    List<String> names = new ArrayList<>(List.of(name));
    for (int slash = name.indexOf('/'); slash >= 0; slash = name.indexOf('/', slash + 1)) {
      names.add(name.substring(0, slash));
    }
    return names;
  }

  /** The earlier listing says nothing of files that were found in another way. */
  Scope forListingOf(Listing.Origin origin, String declaredPartitioning) {
    return earlier != null
            && earlier.origin() == origin
            && earlier.declaredPartitioning().equals(declaredPartitioning)
        ? this
        : new Scope(earlier, null);
  }

  Optional<Set<String>> written() {
    return Optional.ofNullable(written);
  }

  @Nullable ListedFolder earlier(String name) {
    return earlier == null ? null : earlier.folders().get(name);
  }

  /**
   * What still stands of a folder and those below it. Empty if it has to be listed. A new folder,
   * or a new time, shows some of what other writers have done at no cost.
   */
  Map<String, ListedFolder> unchanged(String name, long modificationTime) {
    ListedFolder folder = earlier(name);
    return folder == null || folder.modificationTime() != modificationTime || includes(name)
        ? Map.of()
        : requireNonNull(earlier).subtree(name);
  }

  Stream<ListedFolder> unwritten() {
    return earlier == null
        ? Stream.empty()
        : earlier.folders().values().stream().filter(folder -> !includes(folder.name()));
  }

  private boolean includes(String name) {
    return written == null
        || above.contains(name)
        || lineageOf(name).stream().anyMatch(written::contains);
  }
}
