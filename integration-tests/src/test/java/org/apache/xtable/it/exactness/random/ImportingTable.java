package org.apache.xtable.it.exactness.random;

import java.nio.file.Path;
import java.util.Random;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;

/**
 * A source that takes in files as they are. An Iceberg table keeps its schema, whatever its format.
 */
interface ImportingTable {
  Table schemaKeeper();

  /** The name under which the table's own writer would store a field. */
  String storedName(NestedField field);

  /** What the table's own writer would do. */
  ForeignFile.Ids ids();

  boolean storesPartitionColumn();

  Path newFile(String name);

  void add(Path file);

  /** Follows a change that was committed to the schema's keeper. */
  void schemaChanged();

  /** Does something that only this format has, and describes it. */
  String tend(Random random);
}
