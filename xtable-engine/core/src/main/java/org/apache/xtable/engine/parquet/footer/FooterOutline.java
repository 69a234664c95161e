package org.apache.xtable.engine.parquet.footer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.xtable.engine.parquet.footer.CompactReader.BINARY;
import static org.apache.xtable.engine.parquet.footer.CompactReader.END;
import static org.apache.xtable.engine.parquet.footer.CompactReader.LIST;
import static org.apache.xtable.engine.parquet.footer.CompactReader.STRUCT;

import java.io.ByteArrayOutputStream;
import java.util.Optional;
import java.util.Set;
import org.apache.xtable.engine.storage.io.MalformedException;

/**
 * Cuts the row groups and Hudi's index of keys out of a footer's bytes. The rest, the schema and
 * the writer's properties, is the same for most files of a table, and so is parsed only once.
 */
public final class FooterOutline {
  static final int ROW_GROUPS_FIELD = 4;

  private static final int ROW_COUNT_FIELD = 3;
  private static final int PROPERTIES_FIELD = 5;
  private static final int KEY_FIELD = 1;
  private static final int VALUE_FIELD = 2;

  private static final String BLOOM_FILTER = "org.apache.hudi.bloomfilter";
  private static final Set<String> INDEX_OF_KEYS =
      Set.of(BLOOM_FILTER, "hoodie_min_record_key", "hoodie_max_record_key");

  /** Where a value lies in a footer, together with the number that gives its length. */
  static final class Span {
    final int start;
    final long end;

    private Span(int start, long end) {
      this.start = start;
      this.end = end;
    }
  }

  /** Takes the key of a property, while the reader stands before its value. */
  private interface PropertyVisitor {
    /** Either moves past the value and returns true, or returns false to end the walk. */
    boolean visit(String key);
  }

  private final byte[] footer;
  private final CompactReader reader;
  private final ByteArrayOutputStream outline = new ByteArrayOutputStream();
  private int copied;

  private FooterOutline(byte[] footer) {
    this.footer = footer;
    this.reader = new CompactReader(footer);
  }

  /** The footer that the file would have if it held no rows. */
  public static byte[] of(byte[] footer) {
    return new FooterOutline(footer).withoutRows();
  }

  /** Finds Hudi's Bloom filter, if it begins within the given start of a footer. */
  static Optional<Span> bloomFilterIn(byte[] start) {
    CompactReader reader = new CompactReader(start);
    try {
      for (int field = reader.nextField(0); field != END; field = reader.nextField(field)) {
        if (field != PROPERTIES_FIELD || !reader.holds(LIST)) {
          reader.skipField();
        } else if (!walkProperties(reader, key -> !key.equals(BLOOM_FILTER) && skip(reader))) {
          int position = reader.position();
          long length = reader.nextNumber();
          return Optional.of(new Span(position, reader.position() + length));
        }
      }
      return Optional.empty();
    } catch (MalformedException endsBeforeAnyFilter) {
      return Optional.empty();
    }
  }

  private byte[] withoutRows() {
    for (int field = reader.nextField(0); field != END; field = reader.nextField(field)) {
      if (field == ROW_COUNT_FIELD) {
        replaceField(0);
      } else if (field == ROW_GROUPS_FIELD) {
        // An empty list of structs.
        replaceField(STRUCT);
      } else if (field == PROPERTIES_FIELD && reader.holds(LIST)) {
        walkProperties(reader, this::emptyIfOfIndex);
      } else {
        reader.skipField();
      }
    }
    outline.write(footer, copied, reader.position() - copied);
    return outline.toByteArray();
  }

  private boolean emptyIfOfIndex(String key) {
    if (INDEX_OF_KEYS.contains(key)) {
      replaceField(0);
      return true;
    }
    return skip(reader);
  }

  private void replaceField(int oneByte) {
    outline.write(footer, copied, reader.position() - copied);
    outline.write(oneByte);
    reader.skipField();
    copied = reader.position();
  }

  /** Returns false if the visitor ended the walk. */
  private static boolean walkProperties(CompactReader reader, PropertyVisitor visitor) {
    for (int left = reader.nextList(STRUCT); left > 0; left--) {
      String key = "";
      for (int field = reader.nextField(0); field != END; field = reader.nextField(field)) {
        if (field == KEY_FIELD && reader.holds(BINARY)) {
          key = new String(reader.nextBinary(), UTF_8);
        } else if (field != VALUE_FIELD || !reader.holds(BINARY)) {
          reader.skipField();
        } else if (!visitor.visit(key)) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean skip(CompactReader reader) {
    reader.skipField();
    return true;
  }
}
