package org.apache.xtable.engine.sync.side;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.SpillMap;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.side.SideFolder;
import org.apache.xtable.engine.spi.TableContext;

/** A mirror's files with the ids of their deletes, by the source's file that each stands for. */
final class MirrorIndex implements AutoCloseable {
  private static final String NO_DELETES = "";
  private static final String SEPARATOR = "\0";
  private static final int FEW_CHANGES = 1000;

  private final SideFolder sideFolder;
  private final SpillMap<String> deletesIds;
  private final SpillMap<String> sideFilesByOrigin;
  private long puts;

  MirrorIndex(TableContext table) {
    this.sideFolder = table.sideFolder();
    this.deletesIds = new SpillMap<>(table.memory(), Codec.TEXT);
    this.sideFilesByOrigin = new SpillMap<>(table.memory(), Codec.TEXT);
  }

  void put(Location file, Optional<String> deletesId) {
    puts++;
    if (deletesIds.put(file.toString(), deletesId.orElse(NO_DELETES)) == null) {
      changeSideFiles(file, files -> files.add(file.toString()));
    }
  }

  void remove(Location file) {
    if (deletesIds.remove(file.toString()) != null) {
      changeSideFiles(file, files -> files.remove(file.toString()));
    }
  }

  private void changeSideFiles(Location file, Consumer<List<String>> change) {
    sideFolder
        .nameOf(file)
        .ifPresent(
            name -> {
              List<String> files = sideFilesOf(name.origin());
              change.accept(files);
              sideFilesByOrigin.put(name.origin(), String.join(SEPARATOR, files));
            });
  }

  private List<String> sideFilesOf(String origin) {
    String files = sideFilesByOrigin.get(origin);
    return new ArrayList<>(
        files == null || files.isEmpty() ? List.of() : List.of(files.split(SEPARATOR, -1)));
  }

  boolean has(Location file) {
    return deletesIds.containsKey(file.toString());
  }

  boolean has(Location file, Optional<String> deletesId) {
    return deletesId.orElse(NO_DELETES).equals(deletesIds.get(file.toString()));
  }

  /** The source's file itself, if the mirror has it, and its side files. */
  List<Location> standingFor(Location file) {
    List<Location> files = new ArrayList<>();
    if (has(file)) {
      files.add(file);
    }
    sideFilesOf(sideFolder.originOf(file)).forEach(path -> files.add(new Location(path)));
    return files;
  }

  void forEach(Consumer<Location> action) {
    deletesIds.forEach((path, deletesId) -> action.accept(new Location(path)));
  }

  /** False once it has been closed, or most of its space holds entries that are gone. */
  boolean isWorthKeeping() {
    return !deletesIds.isClosed()
        && !sideFilesByOrigin.isClosed()
        && puts < 2L * deletesIds.size() + FEW_CHANGES;
  }

  @Override
  public void close() {
    deletesIds.close();
    sideFilesByOrigin.close();
  }
}
