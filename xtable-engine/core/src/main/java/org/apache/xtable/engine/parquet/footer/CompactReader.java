package org.apache.xtable.engine.parquet.footer;

import java.util.Arrays;
import org.apache.xtable.engine.storage.io.MalformedException;

/**
 * Walks bytes in Thrift's compact protocol. Thrift's own reader takes nearly as long to skip a
 * value as to parse it.
 */
final class CompactReader {
  /** What {@link #nextField} returns at the end of a struct. No field of Parquet has this id. */
  static final int END = 0;

  static final int LONG = 6;
  static final int BINARY = 8;
  static final int LIST = 9;
  static final int STRUCT = 12;

  private static final int STOP = 0;
  private static final int TRUE = 1;
  private static final int FALSE = 2;
  private static final int BYTE = 3;
  private static final int SHORT = 4;
  private static final int INT = 5;
  private static final int DOUBLE = 7;
  private static final int SET = 10;
  private static final int MAP = 11;
  private static final int UUID_TYPE = 13;

  /** A header's low four bits are a type, and the rest a count or the field id's increase. */
  private static final int TYPE_BITS = 4;

  private static final int TYPE_MASK = 0xF;
  private static final int LONG_LIST = 15;
  private static final int MAX_NESTING = 64;

  private final byte[] bytes;
  private int position;

  /** The type of the field whose header was read last, or of the elements of that list. */
  private int type;

  CompactReader(byte[] bytes) {
    this.bytes = bytes;
  }

  int position() {
    return position;
  }

  void moveTo(int earlier) {
    position = earlier;
  }

  /** Reads a field's header, and returns its id. Before a struct's first field, pass zero. */
  int nextField(int previous) {
    int header = nextByte();
    if (header == STOP) {
      return END;
    }
    type = header & TYPE_MASK;
    long id = header >> TYPE_BITS == 0 ? nextLong() : previous + (header >> TYPE_BITS);
    if (id <= END || id > Short.MAX_VALUE) {
      throw malformed();
    }
    return (int) id;
  }

  /** Whether the field has this type. As in Thrift, a field of another type counts as unknown. */
  boolean holds(int expected) {
    return type == expected;
  }

  void skipField() {
    skipField(type, 0);
  }

  /** Reads the header of a list, and returns its size. */
  int nextList(int elementType) {
    int size = nextListHeader();
    if (size > 0 && type != elementType) {
      throw malformed();
    }
    return size;
  }

  long nextLong() {
    long zigzag = nextNumber();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  byte[] nextBinary() {
    int start = skipBytes(nextNumber());
    return Arrays.copyOfRange(bytes, start, position);
  }

  boolean nextBinaryIs(byte[] expected) {
    int start = skipBytes(nextNumber());
    return Arrays.equals(bytes, start, position, expected, 0, expected.length);
  }

  /** Reads a varint: seven bits a byte, lowest first, up to a byte whose top bit is clear. */
  long nextNumber() {
    long number = 0;
    for (int shift = 0; ; shift += 7) {
      int next = nextByte();
      number |= (next & 0x7FL) << shift;
      if (next < 0x80) {
        return number;
      }
    }
  }

  MalformedException malformed() {
    return new MalformedException("its footer is malformed at byte " + position);
  }

  private int nextListHeader() {
    int header = nextByte();
    type = header & TYPE_MASK;
    long size = header >> TYPE_BITS == LONG_LIST ? nextNumber() : header >> TYPE_BITS;
    if (size < 0 || size > bytes.length - position) {
      throw malformed();
    }
    return (int) size;
  }

  /** A boolean field has no bytes to skip, because its header holds the value. */
  private void skipField(int ofType, int depth) {
    if (ofType == INT || ofType == LONG) {
      nextNumber();
    } else if (ofType != TRUE && ofType != FALSE) {
      skip(ofType, depth);
    }
  }

  private void skip(int ofType, int depth) {
    if (depth > MAX_NESTING) {
      throw malformed();
    }
    switch (ofType) {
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
    int size = nextListHeader();
    int elementType = type;
    for (int i = 0; i < size; i++) {
      skip(elementType, depth);
    }
  }

  private void skipMap(int depth) {
    long size = nextNumber();
    int types = size == 0 ? 0 : nextByte();
    for (long i = 0; i < size; i++) {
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

  /** Returns where the skipped bytes start. */
  private int skipBytes(long count) {
    if (count < 0 || count > bytes.length - position) {
      throw malformed();
    }
    int start = position;
    position += (int) count;
    return start;
  }

  private int nextByte() {
    if (position == bytes.length) {
      throw malformed();
    }
    return bytes[position++] & 0xFF;
  }
}
