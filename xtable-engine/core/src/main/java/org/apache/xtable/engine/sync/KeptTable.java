package org.apache.xtable.engine.sync;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.catalog.MirrorEntries;
import org.apache.xtable.engine.catalog.Publisher;
import org.apache.xtable.engine.spi.TableContext;
import org.jspecify.annotations.Nullable;

/** A table from one sync to the next. It is opened anew when its place or its settings change. */
final class KeptTable {
  private final TableSpec asked;
  private final Function<TableSpec, OpenTable> opener;
  private final Optional<Publisher> publisher;
  private final MirrorPlace place;
  private @Nullable OpenTable openTable;

  /** The spec, with the settings that it leaves out as the mirrors had them when last read. */
  private TableSpec filledIn;

  KeptTable(TableSpec asked, Function<TableSpec, OpenTable> opener, Optional<Publisher> publisher) {
    this.asked = asked;
    this.filledIn = asked;
    this.opener = opener;
    this.publisher = publisher;
    this.place = new MirrorPlace(asked);
  }

  TableSpec asked() {
    return asked;
  }

  MirrorPlace place() {
    return place;
  }

  Optional<Publisher> publisher() {
    return publisher;
  }

  OpenTable open() {
    if (openTable == null || openTable.context().storage().linkHasMoved()) {
      openTable = opener.apply(filledIn);
    }
    return openTable;
  }

  Optional<OpenTable> ifOpen() {
    return Optional.ofNullable(openTable);
  }

  boolean hasSettings(TableSpec wanted) {
    return filledIn.equals(wanted);
  }

  void reopenWith(TableSpec wanted) {
    filledIn = wanted;
    openTable = null;
  }

  /** Whether the source calls for its mirrors to lie elsewhere than this pass took them to. */
  boolean movesMirrors(OpenTable table, SyncContext sync) {
    boolean moves = place.moves(table, sync);
    if (moves) {
      reopenWith(place.spec());
    }
    return moves;
  }

  Optional<MirrorEntries> entriesOf(TableContext table, KeptMirror mirror) {
    return publisher.map(
        present -> new MirrorEntries(present, table, mirror.format(), mirror::target));
  }

  <R> List<R> forEachTarget(Optional<TableFormat> sourceFormat, Function<SyncReport, R> result) {
    return OpenTable.targets(asked, sourceFormat)
        .map(target -> result.apply(new SyncReport(asked, target)))
        .collect(toList());
  }
}
