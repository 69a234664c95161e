package org.apache.xtable.engine;

import static org.apache.xtable.engine.api.SyncStatus.FAILED;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.spi.FormatProvider;
import org.apache.xtable.engine.spi.Formats;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;
import org.apache.xtable.engine.sync.TableSync;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A failure is laid at the door of whoever caused it: this code, the source, a mirror or storage.
 */
class BlameTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "DELTA, ICEBERG, true",
    "DELTA, ICEBERG, false",
    "ICEBERG, DELTA, false",
    "DELTA, HUDI, false"
  })
  void aBugFailsEvenAFullSyncAndChangesNothing(TableFormat from, TableFormat to, boolean inSource)
      throws IOException {
    mirror(from, to).append("b", 2);
    var before = Folders.contents(folder);
    AtomicBoolean isArmed = new AtomicBoolean(true);
    Formats buggy =
        new Formats(
            format ->
                new FormatProvider() {
                  private final FormatProvider real = Formats.providerOf(format);

                  @Override
                  public Source source(TableContext table) {
                    Source source = real.source(table);
                    return inSource ? withBug(Source.class, source, isArmed) : source;
                  }

                  @Override
                  public Optional<Function<TableContext, Target>> target() {
                    return real.target()
                        .map(
                            open ->
                                open.andThen(
                                    target ->
                                        inSource
                                            ? target
                                            : withBug(Target.class, target, isArmed)));
                  }
                });

    SyncResult result =
        new TableSync(Engines.spec(folder, to).build(), Engines.HADOOP, buggy, Optional.empty())
            .sync(SyncRequest.INCREMENTAL.withMode(SyncMode.FULL))
            .get(0);

    assertThat(problemOf(result))
        .contains("NullPointerException", "This is a bug")
        .doesNotContain("storage", "FULL");
    assertThat(Folders.contents(folder)).isEqualTo(before);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{\"add\":{\"path\":\"a b%.parquet\",\"size\":1}} | the path 'a b%.parquet' is not a URI",
        "{\"add\":{\"path\":\"a.parquet\"}} | the field 'size' is missing",
        "{\"add\":{\"pa | Unexpected end-of-input"
      })
  void aSourcesBadCommitIsNamed(String commit, String cause) throws IOException {
    mirror(TableFormat.DELTA, TableFormat.ICEBERG);
    String name = "_delta_log/%020d.json".formatted(2);
    Files.writeString(folder.resolve(name), commit);

    assertThat(problemOf(sync(TableFormat.ICEBERG)))
        .contains(name + " is malformed: " + cause, "The file is the source's")
        .doesNotContain("storage", "FULL", "bug");
  }

  @Test
  void aMirrorsBadFileIsNamedAndAFullSyncMendsIt() throws IOException {
    mirror(TableFormat.ICEBERG, TableFormat.DELTA);
    String name = "_delta_log/%020d.json".formatted(0);
    Files.writeString(folder.resolve(name), Files.readString(folder.resolve(name)) + "{\"ad");

    assertThat(problemOf(sync(TableFormat.DELTA)))
        .contains(name + " is malformed", "a sync in FULL mode rebuilds it")
        .doesNotContain("storage", "bug");
    assertStatus(
        Engines.sync(
            Engines.open(Engines.spec(folder, TableFormat.DELTA)),
            SyncRequest.INCREMENTAL.withMode(SyncMode.FULL)),
        SYNCED);
  }

  @Test
  void onlyAStorageFailureAdvisesCheckingStorage() {
    mirror(TableFormat.DELTA, TableFormat.ICEBERG);
    StoreCall.Hook broken =
        call -> {
          if (call.verb() == StoreCall.Verb.READ) {
            throw new IOException("Connection reset");
          }
        };

    SyncResult result =
        Engines.sync(
            Engines.open(Engines.spec(folder, TableFormat.ICEBERG), StoreKind.HDFS, broken));

    assertThat(problemOf(result))
        .contains("Connection reset", "access to storage")
        .doesNotContain("FULL", "bug");
  }

  private SourceTable mirror(TableFormat from, TableFormat to) {
    SourceTable source = SourceTable.create(from, folder);
    source.append("a", 1);
    assertStatus(sync(to), SYNCED);
    return source;
  }

  private SyncResult sync(TableFormat target) {
    return Engines.sync(Engines.open(Engines.spec(folder, target)));
  }

  private static String problemOf(SyncResult result) {
    return assertStatus(result, FAILED).problem().orElseThrow();
  }

  /** The first listing of files, by the part or by a version or mirror that it returns, fails. */
  private static <T> T withBug(Class<T> type, Object real, AtomicBoolean isArmed) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              if (method.getName().equals("forEachFile") && isArmed.getAndSet(false)) {
                throw new NullPointerException();
              }
              try {
                return spread(method.invoke(real, arguments), isArmed);
              } catch (InvocationTargetException thrown) {
                throw thrown.getCause();
              }
            }));
  }

  private static Object spread(Object result, AtomicBoolean isArmed) {
    if (result instanceof Optional<?> optional) {
      return optional.map(value -> spread(value, isArmed));
    }
    if (result instanceof SourceVersion) {
      return withBug(SourceVersion.class, result, isArmed);
    }
    return result instanceof MirrorSnapshot
        ? withBug(MirrorSnapshot.class, result, isArmed)
        : result;
  }
}
