package org.apache.xtable.engine.format.paimon.table;

import static org.apache.xtable.engine.format.paimon.table.AvroRecords.number;
import static org.apache.xtable.engine.format.paimon.table.AvroRecords.optional;

import com.google.auto.value.AutoValue;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;

/** A manifest's record that adds or deletes a data file. */
@AutoValue
public abstract class FileEntry {
  private static final int KNOWN_VERSION = 2;
  private static final long HEAP_WITHOUT_KEYS = 500;

  /** Any other field, such as data evolution's {@code _WRITE_COLS}, has to be null. */
  private static final Set<String> KNOWN_FIELDS =
      Set.of(
          "_FILE_NAME",
          "_FILE_SIZE",
          "_ROW_COUNT",
          "_MIN_KEY",
          "_MAX_KEY",
          "_KEY_STATS",
          "_VALUE_STATS",
          "_MIN_SEQUENCE_NUMBER",
          "_MAX_SEQUENCE_NUMBER",
          "_SCHEMA_ID",
          "_LEVEL",
          "_EXTRA_FILES",
          "_CREATION_TIME",
          "_DELETE_ROW_COUNT",
          "_EMBEDDED_FILE_INDEX",
          "_FILE_SOURCE",
          "_VALUE_STATS_COLS",
          "_EXTERNAL_PATH",
          "_FIRST_ROW_ID");

  static FileEntry parse(GenericRecord entry) {
    if (number(entry, "_VERSION") != KNOWN_VERSION) {
      throw PaimonHolds.UNKNOWN_FEATURE.held("a manifest of version " + number(entry, "_VERSION"));
    }
    GenericRecord file = AvroRecords.required(entry, "_FILE", GenericRecord.class);
    for (Schema.Field field : file.getSchema().getFields()) {
      if (file.get(field.pos()) != null && !KNOWN_FIELDS.contains(field.name())) {
        throw PaimonHolds.UNKNOWN_FEATURE.held("a data file that is described by " + field.name());
      }
    }
    return new AutoValue_FileEntry(
        number(entry, "_KIND") == 0,
        Bucket.of(entry),
        AvroRecords.text(file, "_FILE_NAME"),
        AvroRecords.optionalText(file, "_EXTERNAL_PATH"),
        number(file, "_FILE_SIZE"),
        number(file, "_ROW_COUNT"),
        number(file, "_SCHEMA_ID"),
        (int) number(file, "_LEVEL"),
        AvroRecords.row(file, "_MIN_KEY"),
        AvroRecords.row(file, "_MAX_KEY"),
        number(file, "_MIN_SEQUENCE_NUMBER"),
        number(file, "_MAX_SEQUENCE_NUMBER"),
        !optional(file, "_DELETE_ROW_COUNT", Long.class).equals(Optional.of(0L)),
        optional(file, "_EXTRA_FILES", Object.class).orElse("")
            + optional(file, "_EMBEDDED_FILE_INDEX", ByteBuffer.class)
                .map(index -> UUID.nameUUIDFromBytes(AvroRecords.bytesOf(index)).toString())
                .orElse(""));
  }

  public abstract boolean isAdd();

  public abstract Bucket bucket();

  public abstract String name();

  public abstract Optional<String> externalPath();

  public abstract long size();

  public abstract long rowCount();

  public abstract long schemaId();

  public abstract int level();

  public abstract BinaryRow minKey();

  public abstract BinaryRow maxKey();

  public abstract long minSequence();

  public abstract long maxSequence();

  /** Whether a row may take back an earlier one of its key. Old writers did not count those. */
  public abstract boolean mayRetract();

  abstract String indexes();

  /** The same for all entries of one file. */
  public List<Object> fileKey() {
    return List.of(bucket(), name());
  }

  /** Pairs an add with its delete. A file that gets another level or index is added again. */
  List<Object> entryKey() {
    return List.of(bucket(), name(), level(), indexes(), externalPath());
  }

  /** An estimate of what it takes in a collection. */
  public long heapBytes() {
    return HEAP_WITHOUT_KEYS + bucket().partition().size() + minKey().size() + maxKey().size();
  }
}
