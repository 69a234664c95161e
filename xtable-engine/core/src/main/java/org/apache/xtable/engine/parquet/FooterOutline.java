package org.apache.xtable.engine.parquet;

import java.io.ByteArrayOutputStream;
import org.apache.xtable.engine.storage.io.MalformedException;

/**
 * Cuts the row groups out of a footer's bytes. The rest, the schema and the writer's properties, is
 * the same for most files of a table, and so is parsed only once. This class walks the bytes
 * itself, since skipping a value with Thrift costs nearly as much as parsing it.
 */
final class FooterOutline {
  private static final int ROW_COUNT_FIELD = 3;
  private static final int ROW_GROUPS_FIELD = 4;
  private static final int MAX_NESTING = 64;

  // The types of Thrift's compact protocol.
  private static final int STOP = 0;
  private static final int TRUE = 1;
  private static final int FALSE = 2;
  private static final int BYTE = 3;
  private static final int SHORT = 4;
  private static final int INT = 5;
  private static final int LONG = 6;
  private static final int DOUBLE = 7;
  private static final int BINARY = 8;
  private static final int LIST = 9;
  private static final int SET = 10;
  private static final int MAP = 11;
  private static final int STRUCT = 12;
  private static final int UUID_TYPE = 13;

  /** A header's low four bits are a type, and the rest a count or the field id's increase. */
  private static final int TYPE_BITS = 4;

  private static final int TYPE_MASK = 0xF;
  private static final int LONG_LIST = 15;

  private final byte[] footer;
  private int position;

  private FooterOutline(byte[] footer) {
    this.footer = footer;
  }

  /** The footer that the file would have if it held no rows. */
  static byte[] of(byte[] footer) {
    return new FooterOutline(footer).withoutRows();
  }

  private byte[] withoutRows() {
    ByteArrayOutputStream outline = new ByteArrayOutputStream(footer.length);
    int copied = 0;
    long field = 0;
    for (int header = nextByte(); header != STOP; header = nextByte()) {
      // An id that is spelled out is zigzag-encoded, and never negative.
      field = header >> TYPE_BITS == 0 ? nextNumber() / 2 : field + (header >> TYPE_BITS);
      int start = position;
      skipField(header & TYPE_MASK, 0);
      if (field == ROW_COUNT_FIELD || field == ROW_GROUPS_FIELD) {
        outline.write(footer, copied, start - copied);
        // Zero, or an empty list of structs.
        outline.write(field == ROW_COUNT_FIELD ? 0 : STRUCT);
        copied = position;
      }
    }
    outline.write(footer, copied, position - copied);
    return outline.toByteArray();
  }

  /** A boolean field has no bytes to skip, because its header holds the value. */
  private void skipField(int type, int depth) {
    if (type != TRUE && type != FALSE) {
      skip(type, depth);
    }
  }

  private void skip(int type, int depth) {
    if (depth > MAX_NESTING) {
      throw malformed();
    }
    switch (type) {
      case TRUE:
      case FALSE:
      case BYTE:
        skipBytes(1);
        break;
      case SHORT:
      case INT:
      case LONG:
        nextNumber();
        break;
      case DOUBLE:
        skipBytes(Double.BYTES);
        break;
      case UUID_TYPE:
        skipBytes(2 * Long.BYTES);
        break;
      case BINARY:
        skipBytes(nextNumber());
        break;
      case LIST:
      case SET:
        skipList(depth + 1);
        break;
      case MAP:
        skipMap(depth + 1);
        break;
      case STRUCT:
        skipStruct(depth + 1);
        break;
      default:
        throw malformed();
    }
  }

  private void skipList(int depth) {
    int header = nextByte();
    long count = header >> TYPE_BITS == LONG_LIST ? nextNumber() : header >> TYPE_BITS;
    for (long i = 0; i < count; i++) {
      skip(header & TYPE_MASK, depth);
    }
  }

  private void skipMap(int depth) {
    long count = nextNumber();
    int types = count == 0 ? 0 : nextByte();
    for (long i = 0; i < count; i++) {
      skip(types >> TYPE_BITS, depth);
      skip(types & TYPE_MASK, depth);
    }
  }

  private void skipStruct(int depth) {
    for (int header = nextByte(); header != STOP; header = nextByte()) {
      if (header >> TYPE_BITS == 0) {
        nextNumber();
      }
      skipField(header & TYPE_MASK, depth);
    }
  }

  private void skipBytes(long count) {
    if (count < 0 || count > footer.length - position) {
      throw malformed();
    }
    position += (int) count;
  }

  /** Reads a varint: seven bits a byte, lowest first, up to a byte whose top bit is clear. */
  private long nextNumber() {
    long number = 0;
    for (int shift = 0; ; shift += 7) {
      int next = nextByte();
      number |= (next & 0x7FL) << shift;
      if (next < 0x80) {
        return number;
      }
    }
  }

  private int nextByte() {
    if (position == footer.length) {
      throw malformed();
    }
    return Byte.toUnsignedInt(footer[position++]);
  }

  private MalformedException malformed() {
    return new MalformedException("its footer is malformed at byte " + position);
  }
}
