package org.apache.xtable.engine.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.junit.jupiter.api.Test;

class ColumnTypesTest {
  @Test
  void onlyHiveGetsAStructForAVariant() {
    DataType list =
        DataType.list(Field.of(Field.ELEMENT, DataType.of(DataType.Kind.VARIANT), true));

    assertThat(ColumnTypes.hiveName(list)).isEqualTo("array<struct<metadata:binary,value:binary>>");
    assertThat(ColumnTypes.sqlName(list)).isEqualTo("array<variant>");
    assertThat(ColumnTypes.sparkField(Field.of("a", list, true)).at("/type/elementType").asText())
        .isEqualTo("variant");
  }
}
