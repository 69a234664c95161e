package org.apache.xtable.engine.spi;

import static java.util.stream.Collectors.toList;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.RowDeletes;

/**
 * Finds the rows that files' {@linkplain DataFile#keyDeletes deletes by key} match. It serves one
 * mirror, and may run on any one thread while the source reads on.
 */
public interface DeleteResolver {
  /** For a source that deletes rows only by position. */
  DeleteResolver NONE =
      files -> files.stream().map(file -> Resolved.of(file, false, false)).collect(toList());

  /** Reads the files' keys, many files at once, and returns the files in the same order. */
  List<Resolved> resolve(List<DataFile> files);

  /**
   * Resolves a file at once, if it had both live and deleted rows when last resolved. Such a file
   * holds a mirror that takes no deletes, and the other files then need not be read.
   */
  default Optional<DataFile> resolveIfItHeld(DataFile file) {
    return Optional.empty();
  }

  /** A file whose deletes all go by position. */
  @AutoValue
  abstract class Resolved {
    public static Resolved of(DataFile file, boolean isAsMirrored, boolean isInMirror) {
      return new AutoValue_DeleteResolver_Resolved(file, isAsMirrored, isInMirror);
    }

    public abstract DataFile file();

    /** Whether the mirror already shows just these rows of the file. */
    public abstract boolean isAsMirrored();

    /** Whether the mirror may have the file. */
    public abstract boolean isInMirror();
  }

  /** The deleted rows that a mirror has. The defaults describe one that has no files yet. */
  interface Mirrored {
    Mirrored NOTHING = new Mirrored() {};

    /** False for a format that has each file whole or not at all. */
    default boolean takesDeletes() {
      return true;
    }

    /** A mirror may lack a file of its source's version, if all of the file's rows are deleted. */
    default boolean lacks(Location file) {
      return true;
    }

    default Optional<RowDeletes> deletesOf(Location file) {
      return Optional.empty();
    }
  }
}
