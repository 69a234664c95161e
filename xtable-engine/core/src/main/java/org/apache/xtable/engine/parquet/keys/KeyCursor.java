package org.apache.xtable.engine.parquet.keys;

import static org.apache.xtable.engine.parquet.keys.LongCodes.ABSENT;

import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntSupplier;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.jspecify.annotations.Nullable;

/** Decodes the pages of one column of a row group to codes, going only forward. */
final class KeyCursor {
  private final StoredKey key;
  private final ColumnDescriptor column;
  private final PageReader pages;
  private final @Nullable Dictionary dictionary;

  /** The code of each entry of the dictionary, if the set of keys is sealed. */
  private int[] dictionaryCodes = {};

  private long nextRow;
  private long pageEnd;
  private Levels levels = () -> 0;

  /** Null if the column is read only for its levels. */
  private @Nullable IntSupplier values;

  /** Whether the dictionary shows that no row of this page has a wanted value. */
  private boolean isPageAbsent;

  private interface Levels {
    int next() throws IOException;
  }

  KeyCursor(StoredKey key, ColumnDescriptor column, PageReader pages) throws IOException {
    this.key = key;
    this.column = column;
    this.pages = pages;
    DictionaryPage page = key.values().isPresent() ? pages.readDictionaryPage() : null;
    Dictionary entries = page == null ? null : page.getEncoding().initDictionary(column, page);
    this.dictionary = entries;
    if (entries != null && key.codes().isSealed()) {
      StoredValues stored = key.values().orElseThrow();
      dictionaryCodes = new int[entries.getMaxId() + 1];
      Arrays.setAll(dictionaryCodes, entry -> stored.of(entries, entry));
    }
  }

  /** Gives the codes of some rows, which count from the start of the row group. */
  void read(long firstRow, int count, int[] codes) throws IOException {
    for (int done = 0; done < count; ) {
      long wanted = firstRow + done;
      if (wanted >= pageEnd) {
        openPageOf(wanted);
      }
      while (nextRow < wanted) {
        decode(codes, done, (int) Math.min(wanted - nextRow, count - done));
      }
      int inPage = (int) Math.min(count - done, pageEnd - nextRow);
      decode(codes, done, inPage);
      done += inPage;
    }
  }

  private void decode(int[] codes, int offset, int count) throws IOException {
    nextRow += count;
    if (isPageAbsent) {
      Arrays.fill(codes, offset, offset + count, ABSENT);
      return;
    }
    IntSupplier stored = values;
    int defined = column.getMaxDefinitionLevel();
    for (int row = offset; row < offset + count; row++) {
      int level = defined == 0 ? 0 : levels.next();
      codes[row] = level == defined && stored != null ? stored.getAsInt() : key.codeAtLevel(level);
    }
  }

  private void openPageOf(long row) throws IOException {
    DataPage page;
    do {
      page = pages.readPage();
      if (page == null) {
        throw new IOException("the pages of " + column + " end before row " + row);
      }
      nextRow = page.getFirstRowIndex().orElse(pageEnd);
      pageEnd = nextRow + page.getValueCount();
    } while (pageEnd <= row);
    if (page instanceof DataPageV1) {
      DataPageV1 first = (DataPageV1) page;
      ByteBufferInputStream bytes = first.getBytes().toInputStream();
      first
          .getRlEncoding()
          .getValuesReader(column, ValuesType.REPETITION_LEVEL)
          .initFromPage(page.getValueCount(), bytes);
      ValuesReader definitions =
          first.getDlEncoding().getValuesReader(column, ValuesType.DEFINITION_LEVEL);
      definitions.initFromPage(page.getValueCount(), bytes);
      levels = definitions::readInteger;
      openValues(first.getValueEncoding(), bytes, page.getValueCount());
    } else {
      DataPageV2 second = (DataPageV2) page;
      int width = BytesUtils.getWidthFromMaxInt(column.getMaxDefinitionLevel());
      levels =
          new RunLengthBitPackingHybridDecoder(width, second.getDefinitionLevels().toInputStream())
              ::readInt;
      openValues(second.getDataEncoding(), second.getData().toInputStream(), page.getValueCount());
    }
  }

  private void openValues(Encoding encoding, ByteBufferInputStream bytes, int count)
      throws IOException {
    isPageAbsent = false;
    StoredValues stored = key.values().orElse(null);
    if (stored == null) {
      return;
    }
    if (encoding.usesDictionary()) {
      openEntries(stored, encoding, bytes, count);
    } else if (encoding == Encoding.PLAIN && stored.areIntegers()) {
      values = stored.ofPlainIntegers(bytes.slice(bytes.available()));
    } else {
      ValuesReader reader = encoding.getValuesReader(column, ValuesType.VALUES);
      reader.initFromPage(count, bytes);
      values = stored.of(reader);
    }
  }

  private void openEntries(
      StoredValues stored, Encoding encoding, ByteBufferInputStream bytes, int count)
      throws IOException {
    Dictionary entries = dictionary;
    if (entries == null) {
      throw new IOException(column + " lacks its dictionary");
    }
    ValuesReader reader =
        encoding.getDictionaryBasedValuesReader(column, ValuesType.VALUES, entries);
    reader.initFromPage(count, bytes);
    if (key.codes().isSealed()) {
      isPageAbsent =
          !key.codes().hasNull() && Arrays.stream(dictionaryCodes).allMatch(code -> code == ABSENT);
      values = () -> dictionaryCodes[reader.readValueDictionaryId()];
    } else {
      // An open set may be emptied between two runs of rows, so no code is kept.
      values = () -> stored.of(entries, reader.readValueDictionaryId());
    }
  }
}
