package org.apache.xtable.engine.format.hudi.table;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.FileInfo;

/** A base file or a log file that Hudi wrote. */
public final class SliceFile {
  private static final Pattern BASE = Pattern.compile("([^._][^_]*)_[^_]*_(\\d+)\\.([a-z]+)");
  private static final Pattern LOG =
      Pattern.compile("\\.([^_]+)_(\\d+)\\.log\\.(\\d{1,9})(?:_[\\d-]+)?");

  private static final Comparator<SliceFile> AGE =
      Comparator.comparing(SliceFile::time)
          .thenComparingLong(SliceFile::size)
          .thenComparing(SliceFile::name);

  private final FileGroup group;
  private final String name;
  private final String time;
  private final long size;
  private final long modificationTime;

  private SliceFile(FileGroup group, String name, String time, long size, long modificationTime) {
    this.group = group;
    this.name = name;
    this.time = time;
    this.size = size;
    this.modificationTime = modificationTime;
  }

  /** Empty for any other file, change data logs included. */
  public static Optional<SliceFile> of(
      String folder, String name, long size, long modificationTime) {
    Matcher parts = (name.startsWith(".") ? LOG : BASE).matcher(name);
    if (!parts.matches()) {
      return Optional.empty();
    }
    FileGroup group = new FileGroup(folder, parts.group(1));
    return Optional.of(new SliceFile(group, name, parts.group(2), size, modificationTime));
  }

  public static List<SliceFile> allOf(String folder, List<FileInfo> listing) {
    List<SliceFile> files = new ArrayList<>();
    for (FileInfo file : listing) {
      of(folder, file.location().name(), file.size(), file.modificationTime())
          .ifPresent(files::add);
    }
    return files;
  }

  public FileGroup group() {
    return group;
  }

  public String name() {
    return name;
  }

  public Location location(Location table) {
    return table.child(group.pathOf(name));
  }

  /** The instant that wrote the file. A log of table version 6 names its slice's instead. */
  public String time() {
    return time;
  }

  public long size() {
    return size;
  }

  public long modificationTime() {
    return modificationTime;
  }

  public boolean isLog() {
    return name.startsWith(".");
  }

  public String extension() {
    return name.substring(name.lastIndexOf('.') + 1);
  }

  /** Counts the logs of one slice, or from table version 8 on those of one instant. */
  public int logNumber() {
    Matcher parts = LOG.matcher(name);
    return parts.matches() ? Integer.parseInt(parts.group(3)) : 0;
  }

  /** Of two attempts at one file, the shorter may be unfinished. */
  public SliceFile orNewer(SliceFile other) {
    return AGE.compare(this, other) >= 0 ? this : other;
  }
}
