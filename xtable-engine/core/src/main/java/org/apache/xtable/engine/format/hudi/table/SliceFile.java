package org.apache.xtable.engine.format.hudi.table;

import com.google.auto.value.AutoValue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.FileInfo;

/** A file of a file group: a base file of whole rows, or a log of changes to them. */
@AutoValue
public abstract class SliceFile {
  private static final Pattern BASE = Pattern.compile("([^._][^_]*)_[^_]*_(\\d+)\\.([a-z]+)");
  private static final Pattern LOG =
      Pattern.compile("\\.([^_]+)_(\\d+)\\.log\\.(\\d{1,9})(?:_[\\d-]+)?");

  private static final Comparator<SliceFile> AGE =
      Comparator.comparing(SliceFile::time)
          .thenComparingLong(SliceFile::size)
          .thenComparing(SliceFile::name);

  public static final Codec<SliceFile> CODEC =
      Codec.of(
          (record, file) ->
              record
                  .putText(file.group().folder())
                  .putText(file.group().id())
                  .putText(file.name())
                  .putText(file.time())
                  .putLong(file.size())
                  .putLong(file.modificationTime()),
          record ->
              create(
                  FileGroup.of(record.text(), record.text()),
                  record.text(),
                  record.text(),
                  record.number(),
                  record.number()));

  private static SliceFile create(
      FileGroup group, String name, String time, long size, long modificationTime) {
    return new AutoValue_SliceFile(group, name, time, size, modificationTime);
  }

  /** Empty if the name is not a base file's or a log's. Change data capture logs do not count. */
  public static Optional<SliceFile> of(
      String folder, String name, long size, long modificationTime) {
    Matcher parts = (name.startsWith(".") ? LOG : BASE).matcher(name);
    if (!parts.matches()) {
      return Optional.empty();
    }
    FileGroup group = FileGroup.of(folder, parts.group(1));
    return Optional.of(create(group, name, parts.group(2), size, modificationTime));
  }

  public static List<SliceFile> allOf(String folder, List<FileInfo> listing) {
    List<SliceFile> files = new ArrayList<>();
    for (FileInfo file : listing) {
      of(folder, file.location().name(), file.size(), file.modificationTime())
          .ifPresent(files::add);
    }
    return files;
  }

  public abstract FileGroup group();

  public abstract String name();

  public Location location(Location table) {
    return table.child(group().pathOf(name()));
  }

  /** The instant that wrote the file. At table version 6, a log has that of its base file. */
  public abstract String time();

  public abstract long size();

  public abstract long modificationTime();

  public boolean isLog() {
    return name().startsWith(".");
  }

  public String extension() {
    return name().substring(name().lastIndexOf('.') + 1);
  }

  /** The log's place among those of its base file, or from table version 8 on of its instant. */
  public int logNumber() {
    Matcher parts = LOG.matcher(name());
    return parts.matches() ? Integer.parseInt(parts.group(3)) : 0;
  }

  /** The later file. If two tasks wrote it for one instant, the longer: one may be unfinished. */
  public SliceFile orNewer(SliceFile other) {
    return AGE.compare(this, other) >= 0 ? this : other;
  }
}
