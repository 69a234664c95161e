package org.apache.xtable.engine.format.hudi.target.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;

/**
 * Keeps {@code part = ''} from returning the rows whose partition column is null. For an equality
 * filter on every partition column, Hudi works out one folder's name and reads all of its files,
 * and for an empty string that is the folder of nulls.
 *
 * <p>So that folder lists a file that does not exist, on which such a query fails. Other queries
 * choose partitions by value, and so also choose a made-up twin partition with the same values. The
 * twin lists a newer version of the missing file, which exists and has no rows.
 */
public final class NullPartitions {
  private static final String FILE_GROUP = ".hudi-cannot-tell-an-empty-string-from-null_0-0-0_";

  // Instants before any timeline count as committed. Hudi reserves the first few for bootstraps.
  public static final String MISSING_FILE = FILE_GROUP + "00000000000000098.parquet";
  public static final String EMPTY_FILE = FILE_GROUP + "00000000000000099.parquet";

  private static final byte[] EMPTY_PARQUET = emptyParquet();

  /** The folder names, such as {@code part=__HIVE_DEFAULT_PARTITION__}, of null strings. */
  private final Set<String> nullLevels = new HashSet<>();

  public NullPartitions(MirrorCommit commit) {
    List<String> columns = commit.config().partitionColumns();
    for (Field field : columns.isEmpty() ? List.<Field>of() : commit.fields()) {
      if (columns.contains(field.name()) && field.type().kind() == Kind.STRING) {
        nullLevels.add(field.name() + "=" + PartitionPathEncodeUtils.DEFAULT_PARTITION_PATH);
      }
    }
  }

  public boolean includes(String folder) {
    return twinOf(folder).isPresent();
  }

  /** The twin of a folder of nulls: a made-up path from which Hudi reads the same values. */
  Optional<String> twinOf(String folder) {
    List<String> levels = Arrays.asList(folder.split("/", -1));
    if (Collections.disjoint(levels, nullLevels)) {
      return Optional.empty();
    }
    levels.replaceAll(level -> nullLevels.contains(level) ? FileListings.DECOY_LEVEL : level);
    return Optional.of(String.join("/", levels));
  }

  /** The empty file as the twin lists it: by a path that leads from the twin to the real folder. */
  static Map.Entry<String, Long> entryOfTwin(String folder) {
    String toRoot = "../".repeat(folder.split("/", -1).length);
    return Map.entry(toRoot + folder + "/" + EMPTY_FILE, (long) EMPTY_PARQUET.length);
  }

  public static boolean hasEmptyFile(Storage storage, Location folder) {
    return storage
        .find(folder.child(EMPTY_FILE))
        .filter(file -> file.size() == EMPTY_PARQUET.length)
        .isPresent();
  }

  public static void createEmptyFile(Storage storage, Location folder) {
    if (!storage.createCopy(folder.child(EMPTY_FILE), output -> output.write(EMPTY_PARQUET))
        && !hasEmptyFile(storage, folder)) {
      storage.replace(folder.child(EMPTY_FILE), output -> output.write(EMPTY_PARQUET));
    }
  }

  /** Parquet needs a column. Readers take the table's own columns for ones added later. */
  private static byte[] emptyParquet() {
    List<SchemaElement> schema =
        List.of(
            new SchemaElement("empty").setNum_children(1),
            new SchemaElement("_xtable_no_rows")
                .setType(Type.INT32)
                .setRepetition_type(FieldRepetitionType.OPTIONAL));
    ByteArrayOutputStream footer = new ByteArrayOutputStream();
    try {
      Util.writeFileMetaData(new FileMetaData(1, schema, 0, List.of()), footer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    byte[] magic = "PAR1".getBytes(UTF_8);
    return ByteBuffer.allocate(2 * magic.length + footer.size() + Integer.BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(magic)
        .put(footer.toByteArray())
        .putInt(footer.size())
        .put(magic)
        .array();
  }
}
