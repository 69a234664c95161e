package org.apache.xtable.engine.parquet.footer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** The primitive columns of a file's schema, numbered in the order of their chunks. */
public final class Leaves {
  /** The number of a path that names no column, or several. */
  public static final int NONE = -1;

  private final String writer;
  private final List<PrimitiveType> types = new ArrayList<>();
  private final List<byte[][]> encodedPaths = new ArrayList<>();
  private final Map<List<String>, Integer> byPath = new HashMap<>();

  public Leaves(FileMetaData file) {
    this.writer = file.getCreatedBy() == null ? "" : file.getCreatedBy();
    add(List.of(), file.getSchema());
  }

  private void add(List<String> parent, GroupType group) {
    for (Type child : group.getFields()) {
      List<String> path = new ArrayList<>(parent);
      path.add(child.getName());
      if (child.isPrimitive()) {
        byPath.put(path, byPath.containsKey(path) ? NONE : types.size());
        types.add(child.asPrimitiveType());
        encodedPaths.add(path.stream().map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new));
      } else {
        add(path, child.asGroupType());
      }
    }
  }

  public int numberOf(List<String> path) {
    return byPath.getOrDefault(path, NONE);
  }

  int count() {
    return types.size();
  }

  PrimitiveType type(int leaf) {
    return types.get(leaf);
  }

  /** Parquet distrusts the statistics of some writers. */
  String writer() {
    return writer;
  }

  /** Reads a chunk's path and returns its number, which is nearly always the chunk's own. */
  int read(CompactReader reader, int chunk) {
    int size = reader.nextList(CompactReader.BINARY);
    int start = reader.position();
    if (chunk < count() && isNext(encodedPaths.get(chunk), size, reader)) {
      return chunk;
    }
    reader.moveTo(start);
    List<String> path = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      path.add(new String(reader.nextBinary(), UTF_8));
    }
    return numberOf(path);
  }

  private static boolean isNext(byte[][] path, int size, CompactReader reader) {
    boolean matches = path.length == size;
    for (int i = 0; matches && i < size; i++) {
      matches = reader.nextBinaryIs(path[i]);
    }
    return matches;
  }
}
