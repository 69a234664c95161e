package org.apache.xtable.engine.parquet;

import static org.apache.xtable.engine.testing.Engines.assertThrowsHold;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableSchema;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoredVariantTest {
  private static StoredVariant checked(String parts) {
    return checked(parts, TableSchema.Lookup.BY_NAME);
  }

  private static StoredVariant checked(String parts, TableSchema.Lookup source) {
    StoredVariant variant =
        new StoredVariant(StoredColumns.of("optional group v {" + parts + "}").children().get(0));
    variant.requireKnownLayout(
        new Location("file:/t/a.parquet"),
        ColumnPath.of("v"),
        new TableSchema(List.of(), source, Set.of()));
    return variant;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          false | required binary value; required binary metadata;
          true  | required binary metadata; optional int32 typed_value (DATE);
          true  | required binary metadata; optional binary value; optional group typed_value { \
                    required group metadata { optional binary value; optional int64 typed_value; } }
          """)
  void takesWhatBothReadersKnow(boolean isShredded, String parts) {
    assertThat(checked(parts).isShredded()).isEqualTo(isShredded);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          group v | required binary value; optional int32 typed_value;
          group v | required binary metadata;
          int32 value | required binary metadata; required int32 value;
          binary extra | required binary metadata; required binary value; optional binary extra;
          int96 | required binary metadata; optional int96 typed_value;
          MILLIS | required binary metadata; optional int64 typed_value (TIMESTAMP(MILLIS,false));
          NANOS | required binary metadata; optional int64 typed_value (TIMESTAMP(NANOS,true));
          UUID | required binary metadata; optional group typed_value { required group key { \
                   optional fixed_len_byte_array(16) typed_value (UUID); } }
          bag | required binary metadata; optional group typed_value (LIST) { repeated group bag { \
                  required group element { optional binary value; } } }
          """)
  void namesAnyOtherPart(String named, String parts) {
    assertThrowsHold("VARIANT_LAYOUT", () -> checked(parts)).hasMessageContaining(named);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | false | optional int96 typed_value;
          true  | false | optional int64 typed_value (TIMESTAMP(MILLIS,false));
          false | true  | optional int64 typed_value (TIMESTAMP(NANOS,true));
          false | true  | optional fixed_len_byte_array(16) typed_value (UUID);
          false | false | optional fixed_len_byte_array(4) typed_value;
          """)
  void aCopyEndsTheHoldIfTheSourcesReaderKnowsThePart(
      boolean ofDelta, boolean ofIceberg, String part) {
    assertThat(Stream.of(TableSchema.Lookup.BY_NAME, TableSchema.Lookup.BY_ID_OR_POSITION))
        .map(
            source ->
                catchThrowableOfType(
                        HeldException.class,
                        () -> checked("required binary metadata; " + part, source))
                    .isEndedBySideFiles())
        .containsExactly(ofDelta, ofIceberg);
  }
}
