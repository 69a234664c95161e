package org.apache.xtable.engine.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;
import org.junit.jupiter.api.RepeatedTest;

class CheckedColumnsTest {
  /** Mirrors have stored these values. The second run is served from remembered digests. */
  @RepeatedTest(2)
  void digestsFollowNestedTypesAndLookupNames() {
    assertThat(
            List.of(
                new CheckedColumns(orders(Kind.LONG), Field::storedNames),
                    new CheckedColumns(orders(Kind.LONG), field -> List.of()),
                new CheckedColumns(orders(Kind.INT), Field::storedNames),
                    new CheckedColumns(orders(Kind.INT), field -> List.of())))
        .extracting(CheckedColumns::digest)
        .containsExactly("2sjvng1670uid", "2kijfxxsnxjiw", "2alhna7f62e6s", "2866qb2zfztmz");
  }

  private static TableDefinition orders(Kind amount) {
    DataType order = DataType.struct(List.of(Field.of("amount", DataType.of(amount), true)));
    List<Field> fields =
        List.of(Field.of("day", DataType.of(Kind.DATE), false), Field.of("order", order, true));
    return TableDefinition.of(
        new TableSchema(fields, TableSchema.Lookup.BY_NAME, Set.of()),
        List.of(PartitionField.identity(ColumnPath.of("day"))),
        true);
  }
}
