package org.apache.xtable.engine.spi;

import static org.apache.xtable.engine.testing.Engines.assertThrowsHold;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CursorTest {
  private static String cursor(int format, String settings) {
    return "{\"formatVersion\":"
        + format
        + ",\"sourceFormat\":\"HUDI\",\"identity\":\"orders\",\"position\":\"7\","
        + "\"sourceVersion\":\"7\",\"settings\":"
        + settings
        + "}";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "basePath=s3://b/t | {'basePath':'s3://b/t'}",
        "formatVersion=3;basePath=file:/a;basePath=b"
            + " | {'basePath':'file:/a;basePath=b','icebergFormatVersion':3,'given':{'icebergFormatVersion':'3'}}",
        "tableVersion=9;dataSkipping=true;basePath=file:/t"
            + " | {'basePath':'file:/t','hudiTableVersion':9,'hudiDataSkipping':true,'given':{'hudiTableVersion':'9','hudiDataSkipping':'true'}}",
        "readOptimized=true;basePath=file:/t | {'basePath':'file:/t','readOptimized':true,'given':{'readOptimized':'true'}}",
        "readOptimized=false;partitionSpec=ts:DAY:yyyy;MM;formatVersion=2;basePath=file:/t"
            + " | {'basePath':'file:/t','readOptimized':false,'partitionSpec':'ts:DAY:yyyy;MM',"
            + "'icebergFormatVersion':2,'given':{'partitionSpec':'ts:DAY:yyyy;MM'}}"
      })
  void readsTheSettingsOfFormat1(String text, String named) {
    Cursor old = Cursor.parse(cursor(1, '"' + text + '"'));
    Cursor current = Cursor.parse(cursor(2, named.replace('\'', '"')));

    assertThat(old.settings()).isEqualTo(current.settings());
    assertThat(old.position()).isEqualTo(current.position());
    assertThat(old.isOutdated()).isTrue();
    assertThat(current.isOutdated()).isFalse();
    assertThat(old).isNotEqualTo(current);
  }

  @Test
  void staysOutdatedWhenItIsCopiedIntoAnotherCommit() {
    String stored = cursor(1, "\"basePath=file:/t\"");

    assertThat(Cursor.parse(stored).toJson()).isEqualTo(stored);
  }

  @Test
  void holdsAMirrorOfALaterFormatWhateverItsFields() {
    assertThrowsHold("NEWER_MIRROR", () -> Cursor.parse("{\"formatVersion\":3}"))
        .hasMessageContaining("newer release (cursor format 3)");
  }
}
