package org.apache.xtable.engine.format.hudi.target.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.OutputStream;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.io.Content;
import org.jspecify.annotations.Nullable;

/**
 * The total size of each group of a mirror's files, which a commit records so that a sync can
 * detect damage. Hudi's reader silently skips a cut log, and takes an empty commit file for valid.
 */
public final class WrittenSizes {
  /** The keys are part of the stored format. */
  public enum Group {
    FILE_LISTS("fileLists", "lists of files"),
    STATISTICS("statistics", "column statistics"),
    METADATA_TIMELINE("metadataTimeline", "metadata table's instants"),
    TIMELINE("timeline", "instants");

    private final String key;
    private final String description;

    Group(String key, String description) {
      this.key = key;
      this.description = description;
    }
  }

  private static final Map<String, Group> BY_PARTITION =
      Map.of(TableLayout.FILES, Group.FILE_LISTS, TableLayout.STATISTICS, Group.STATISTICS);

  private final Map<Group, Long> bytes = new EnumMap<>(Group.class);

  static WrittenSizes fromJson(JsonNode json) {
    WrittenSizes sizes = new WrittenSizes();
    for (Group group : Group.values()) {
      sizes.bytes.put(group, Json.required(json, group.key).asLong());
    }
    return sizes;
  }

  ObjectNode toJson() {
    ObjectNode json = Json.object();
    for (Group group : Group.values()) {
      json.put(group.key, bytes.getOrDefault(group, 0L));
    }
    return json;
  }

  /** The sizes of the existing files that a new commit keeps. */
  public static WrittenSizes keptBy(
      MirrorCommit commit,
      @Nullable MirrorCommit parent,
      MirrorListing listing,
      boolean keepsClean) {
    WrittenSizes sizes = new WrittenSizes();
    if (parent != null && !commit.writesBase()) {
      sizes.bytes.putAll(parent.sizes().orElseThrow().bytes);
    }
    long clean = keepsClean ? cleanBytes(commit, listing) : 0;
    sizes.bytes.put(Group.TIMELINE, instantBytes(commit, listing) + clean);
    return sizes;
  }

  /** Wraps the receiver of a commit's files, to add the size of each to its group. */
  public CommitFiles counting(CommitFiles entries) {
    return (path, content) -> entries.add(path, output -> count(path, content, output));
  }

  private void count(String path, Content content, OutputStream output) throws IOException {
    FSDataOutputStream counted = new FSDataOutputStream(output, null);
    content.writeTo(counted);
    counted.flush();
    groupOf(path).ifPresent(group -> bytes.merge(group, counted.getPos(), Long::sum));
  }

  private static Optional<Group> groupOf(String path) {
    String name = TableLayout.nameOf(path);
    if (TimelineFile.isInstant(name)) {
      boolean isInMetadataTable = path.startsWith(TableLayout.METADATA_TABLE + "/");
      return Optional.of(isInMetadataTable ? Group.METADATA_TIMELINE : Group.TIMELINE);
    }
    String partition = TableLayout.nameOf(TableLayout.folderOf(path));
    return name.equals(TableLayout.PARTITION_MARKER)
        ? Optional.empty()
        : Optional.ofNullable(BY_PARTITION.get(partition));
  }

  /** Checks the timeline's files by the folder's listing, with no storage call. */
  public Optional<String> faultInTimeline(MirrorFolder folder, MirrorCommit head) {
    MirrorListing listing = folder.listing();
    return faultIn(Group.TIMELINE, instantBytes(head, listing) + cleanBytes(head, listing), folder);
  }

  /** Describes the difference, if a group's files now have another size than was written. */
  public Optional<String> faultIn(Group group, long found, MirrorFolder folder) {
    long written = bytes.getOrDefault(group, 0L);

    return found == written
        ? Optional.empty()
        : Optional.of(
            String.format(
                "The %s in %s have %s bytes, but were written with %s.",
                group.description, folder.location(), found, written));
  }

  /** The size of the retained instants, less the commit's own file, which cannot know its size. */
  private static long instantBytes(MirrorCommit commit, MirrorListing listing) {
    long bytes = 0;
    for (TimelineFile file : listing.timeline().files()) {
      int order = file.time().compareTo(commit.time());
      if (!file.is(TimelineFile.CLEAN)
          && file.time().compareTo(commit.compaction().retainedFrom()) >= 0
          && (order < 0 || (order == 0 && !file.isWrite()))) {
        bytes += file.file().size();
      }
    }
    return bytes;
  }

  private static long cleanBytes(MirrorCommit commit, MirrorListing listing) {
    return listing.lastCleanBefore(commit.time()).map(clean -> clean.file().size()).orElse(0L);
  }
}
