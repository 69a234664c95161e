package org.apache.xtable.engine.sync.side;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.auto.value.AutoValue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.side.SideName;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.FileInfo;

/**
 * A small file that keeps side files from being deleted while a mirror's present version does not
 * name them. A <i>claim</i> is written before its files are, and keeps them until their commit is
 * long decided. A <i>retirement</i> is written before the commit that drops its files, and keeps
 * them for the retained versions. Neither says whether its commit was applied, so one that was not
 * does no harm.
 */
@AutoValue
abstract class Ledger {
  /** A driver that has lost a commit takes up its files again within this many. */
  private static final int CLAIMED_COMMITS = 10;

  private static final String CLAIM = "claim";
  private static final String RETIREMENT = "retirement";
  private static final Pattern NAME =
      Pattern.compile(
          "([A-Z]+)-(\\d{1,18})-(" + CLAIM + "|" + RETIREMENT + ")-([0-9a-f-]{36})-\\d+");

  static List<Ledger> in(List<FileInfo> listing) {
    List<Ledger> ledgers = new ArrayList<>();
    for (FileInfo file : listing) {
      Matcher parts = NAME.matcher(file.location().name());
      if (parts.matches()) {
        ledgers.add(
            new AutoValue_Ledger(
                file,
                parts.group(1),
                Long.parseLong(parts.group(2)),
                parts.group(3).equals(CLAIM),
                parts.group(4)));
      }
    }
    return ledgers;
  }

  abstract FileInfo file();

  /** The name of the mirror's format, which may be one that only a later release has. */
  abstract String mirror();

  /** That of the commit's cursor. */
  abstract long generation();

  abstract boolean isClaim();

  /** The same for all ledgers that one try at a commit has written. */
  abstract String attempt();

  boolean isOf(TableFormat format) {
    return mirror().equals(format.name());
  }

  boolean hasExpiredAt(long mirrorGeneration, int retainedVersions) {
    return generation() <= mirrorGeneration - (isClaim() ? CLAIMED_COMMITS : retainedVersions);
  }

  List<String> readNames(Storage storage) {
    return new String(storage.readAll(file().location()), UTF_8).lines().collect(toList());
  }

  static Content contentOf(Collection<SideName> names) {
    return Content.of(names.stream().map(SideName::toString).collect(joining("\n")));
  }

  /** Writes the ledgers of one try at a commit. */
  static final class Writer {
    private final TableContext table;
    private final String prefix;
    private final UUID attempt = UUID.randomUUID();
    private int count;

    Writer(TableContext table, TableFormat mirror, long generation) {
      this.table = table;
      this.prefix = mirror.name() + "-" + generation + "-";
    }

    void claim(Collection<SideName> names) {
      write(CLAIM, names);
    }

    void retire(Collection<SideName> names) {
      write(RETIREMENT, names);
    }

    boolean hasWritten() {
      return count > 0;
    }

    private void write(String kind, Collection<SideName> names) {
      if (!names.isEmpty()) {
        table
            .storage()
            .createCopy(
                table.sideFolder().ledgers().child(prefix + kind + "-" + attempt + "-" + count++),
                contentOf(names));
      }
    }
  }
}
